"""The report of a real run in headless Chromium."""

import pytest

from pages import chosen, drawn, texts_of, unfolded

pytestmark = pytest.mark.xdist_group("project")

CORAL = "#chart-coral-chat"


@pytest.fixture
def page(visit, project):
    return visit(project.results / "report.html")


def test_the_overview_comes_first_and_every_chart_is_drawn(page):
    first = page.locator("header")
    assert "Warning: the model cannot read" in first.inner_text()
    assert first.locator("tbody td:first-child").all_inner_texts() == ["chat"]
    box = first.locator("figure .marks").bounding_box()
    assert box["y"] + box["height"] < page.viewport_size["height"]
    for link in page.locator("a").evaluate_all("(links) => links.map((link) => link.hash)"):
        assert page.locator(f"[id='{link[1:].partition('&')[0]}']").count() == 1, link
    page.click("#unfold")
    charts = drawn(page).locator("figure:visible")
    assert charts.count() == page.locator("figure:visible .chart > .marks").count() > 8
    assert page.locator(f"{CORAL} .mark-symbol.role-mark path").count() == 4
    assert "1 blank\n1 duplicate" in page.locator("#data").inner_text()
    assert "rises_with_depth" not in page.locator("main").inner_text()


def test_the_controls_change_the_charts(page):
    def chart():
        return drawn(page).locator(f"{CORAL} .chart").inner_html()

    unfolded(page, "pca", "divergence")
    assert "linear scale" in chart() and "'Layer'" in chart()
    page.check("[name=log]")
    assert "log scale" in chart()
    assert page.locator(f"{CORAL} .mark-symbol.role-mark path").count() == 3
    chosen(page, depth="relative")
    assert "Relative depth" in chart()
    chosen(page, pooling="mean")
    assert page.locator(f"{CORAL} .mark-symbol.role-mark path").count() == 4
    assert "(mean)" in page.locator("#pca figure:visible").inner_text()
    page.click("#probe-pos a[href^='#probing-pos']")
    assert drawn(page).locator("#chart-probe-pos-tiny .marks").is_visible()


def test_tables_follow_the_pooling_and_charts_name_it(page):
    unfolded(page, "claims", "divergence")
    for pooling, other in (("mean", "cls"), ("cls", "mean")):
        cells = chosen(page, pooling=pooling).locator("[data-column=Pooling]:visible")
        assert set(cells.all_inner_texts()) == {pooling}
        assert page.locator(f"{CORAL} figcaption b").inner_text().endswith(f"({pooling})")
        with page.expect_download() as download:
            page.click(f"{CORAL} [value=svg]")
        saved = download.value.path().read_text(encoding="utf-8")
        assert f"({pooling})" in saved and f"({other})" not in saved


def test_a_chart_that_fails_says_so(page):
    page.evaluate(
        "console.error = () => {}; window.vegaEmbed = () => Promise.reject(Error('no')); 0"
    )
    chart = unfolded(page, "divergence").locator(f"{CORAL} .chart")
    assert chart.inner_text() == "This chart could not be drawn (no)."


def test_users_text_shows_at_its_point_and_stays_text(page):
    texts, seen = texts_of(page, "garden"), set()
    assert any(text.startswith("</script><b id=injected>") for text in texts)
    figure = unfolded(page, "texts", "pca").locator("#pca figure:visible")
    figure.locator(".enlarged").focus()
    for _ in range(len(texts) + len(texts_of(page, "chat"))):
        page.keyboard.press("ArrowRight")
        seen.add(figure.locator(".readout").text_content())
    assert seen > {f"garden: {text}" for text in texts}
    assert page.locator("#injected, img").count() == 0


def test_nothing_overflows_a_phone(page):
    unfolded(page, "data", "claims", "divergence")
    page.set_viewport_size({"width": 375, "height": 700})
    assert drawn(page).evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator(f"{CORAL} svg").bounding_box()["width"] <= 375
