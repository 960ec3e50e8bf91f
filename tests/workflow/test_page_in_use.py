"""Choosing, going back, tapping and printing, on reports of two deep models and of eight months."""

import base64
import dataclasses
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import layershift
import made_up
import tiny
from layershift.config import Study
from layershift.report.contents import sections
from layershift.report.findings import find
from layershift.report.paper.claims import judge_claims
from layershift.report.render.page import render_page
from pages import chosen, drawn, is_in_view, texts_of, top_of, unfolded

pytestmark = pytest.mark.xdist_group("project")

TEXTS = {name: tiny.texts(name, 40) for name in ("garden", "clinic", "chat")}
LAST_LAYER = {"teacher": 12, "student": 6}
MONTHS = [f"support-tickets-2024-0{month}" for month in range(1, 9)]
A4 = {"width": 718, "height": 1047}  # in CSS pixels, within margins of 1 cm
# For each figure, the sheets that hold its title, its charts and a heading right above it.
SHEETS_OF_FIGURES = """(figures, width) => figures.map((figure) => {
    const parts = [...figure.querySelectorAll("figcaption, .marks")];
    const fold = figure.closest(".fold");
    if (fold?.querySelector("figure:not([hidden])") === figure) parts.push(fold.firstElementChild);
    const boxes = parts.flatMap((part) => [...part.getClientRects()]);
    const edges = boxes.flatMap((box) => [box.left + 1, box.right - 1]);
    return [...new Set(edges.map((edge) => Math.floor(edge / width)))];
})"""
BRIGHTNESS = """async (png) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
    await image.decode();
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    const { data } = pen.getImageData(0, 0, image.width, image.height);
    const greens = data.filter((_, index) => index % 4 === 1).sort();
    return [greens[greens.length >> 1], greens.at(-1)];
}"""


def _probe_rows():
    keys = {"probe": "pos", "model": "teacher", "metric": "micro_f1", "value": 0.8}
    scores = [
        keys | dict(dataset=name, layer=n, low=0.7, high=0.9, best=n == 5, tied=n == 5)
        for name in ("dev", "web")
        for n in range(LAST_LAYER["teacher"] + 1)
    ]
    sizes = dict(dataset="web", label="X", status="seen", targets=200, size=200, sentences=50)
    return {
        "probe_intervals": scores,
        "probes": [keys | {"dataset": "web", "method": "word_majority", "label": ""}],
        "probe_data": [keys | sizes | {"also_in_train": 0}],
    }


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The tables of `analyse` on random vectors, once for each model, and a made-up probe."""
    rng, parts = np.random.default_rng(0), []
    for model, last in LAST_LAYER.items():
        vectors = {name: rng.normal(n, size=(last + 1, 40, 4)) for n, name in enumerate(TEXTS)}
        evidence = layershift.analyse(vectors, texts=TEXTS, measures=["coral", "mk_mmd"])._evidence
        parts.append(
            {k: t.replace({"model": {"vectors": model}}) for k, t in evidence.tables.items()}
        )
    tables = {
        name: pd.concat([part[name] for part in parts], ignore_index=True)
        if "model" in own
        else own
        for name, own in parts[0].items()
    }
    tables |= {name: own for name, own in made_up.tables(_probe_rows()).items() if len(own)}
    source = {"files": ["a.conllu"]}
    probe = dict(name="pos", task="pos", train=source, test=[{"name": "web", **source}])
    both = Study(
        study="s",
        models=[{"name": name, "id": name} for name in LAST_LAYER],
        probes=[probe | {"models": "teacher"}],
    )
    study = evidence.study.model_copy(update={"models": both.models, "probes": both.probes})
    evidence = dataclasses.replace(evidence, study=study, tables=tables)
    page = render_page(evidence, find(evidence), sections(evidence, judge_claims(evidence), []))
    (path := tmp_path_factory.mktemp("page") / "report.html").write_text(page, encoding="utf-8")
    return path


def view(page):
    """The controls, and what each chart among the measurements says of its axes and legend."""
    controls = drawn(page).evaluate("Object.fromEntries(new FormData(controls))")
    parts = page.locator("#measurements figure:visible").locator(".role-axis, .role-legend")
    return controls, parts.evaluate_all("(parts) => parts.map((part) => part.ariaLabel)")


def test_a_reload_back_and_a_link_give_the_same_view_and_a_chart_can_be_saved(visit, report):
    page, chart = visit(report, "#divergence"), "#chart-mk_mmd-chat"
    plain = view(chosen(page, model="student", domain="chat"))
    page.check("[name=log]")
    page.locator(chart).scroll_into_view_if_needed()
    logarithmic, top = view(page), top_of(page, chart)
    assert "log scale" in str(logarithmic) and "log scale" not in str(plain)

    assert view(page.reload() and page) == logarithmic
    assert top_of(page, chart) == pytest.approx(top, abs=2)
    page.go_back()
    assert view(page) == plain
    page.go_forward()
    assert view(page) == logarithmic

    page.click(f"{chart} a")
    page.locator(chart).get_by_text(re.compile("Link copied|in the address bar")).wait_for()
    assert top_of(page, chart) == pytest.approx(top, abs=2)
    page.click("#chart-coral-chat a")
    page.locator("#chart-coral-chat [role=status]:not(:empty)").wait_for()
    assert page.locator(f"{chart} [role=status]").text_content() == ""
    page.click(f"{chart} a")
    elsewhere = visit(report, page.evaluate("location.hash"))
    assert view(elsewhere) == logarithmic and 0 < top_of(elsewhere, chart) < 400
    saved = {}
    for kind in ("svg", "png"):
        with page.expect_download() as download:
            page.click(f"{chart} button[value={kind}]")
        saved[download.value.suggested_filename] = download.value.path().read_bytes()
    assert saved["mk_mmd-chat.png"].startswith(b"\x89PNG")
    svg = saved["mk_mmd-chat.svg"].decode()
    assert "chat against garden" in svg and "log scale" in svg and "teacher" not in svg

    chosen(page, domain="clinic")
    assert page.evaluate("location.hash").startswith("#chart-mk_mmd-clinic&")
    assert "domain=clinic" in page.get_attribute("#chart-mk_mmd-clinic a", "href")
    assert chosen(page, domain="chat").locator(f"{chart} [role=status]").text_content() == ""


def test_the_chart_stays_where_it_is_while_the_controls_are_used(visit, report):
    chart = "#chart-mk_mmd-domains-student"
    page = unfolded(visit(report, "#clustering"), "divergence")
    page.locator(chart).evaluate("(chart) => scrollBy(0, chart.getBoundingClientRect().top - 70)")
    top = top_of(drawn(page), chart)
    assert top_of(page, "#controls") == 0
    page.locator("[name=model]").focus()
    for _ in range(3):
        page.keyboard.press("Tab")
        assert top_of(drawn(page), chart) == top
    box = page.locator("[name=log]").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    assert "log scale" in str(view(page)) and top_of(page, chart) == pytest.approx(top, abs=2)


def test_tables_and_legends_follow_the_choices_or_say_that_they_do_not(visit, report):
    folds = ("significance", "claims", "models", "probing-pos", "texts", "divergence")
    page = unfolded(visit(report), *folds)

    def words(selector):
        return " ".join(page.locator(selector).all_inner_texts())

    tables, models = [f"#{anchor} tr:visible" for anchor in folds[:2]], "#models tr:visible"
    assert "teacher" in words(models)
    assert all("teacher" in words(rows) and "clinic" in words(rows) for rows in tables)
    finding = page.locator("#shift .chart").first.inner_html()
    chosen(page, model="student", domain="chat")
    for rows in (*tables, "#texts .caption:visible"):
        assert "student" in words(rows) and "chat" in words(rows)
        assert "teacher" not in words(rows) and "clinic" not in words(rows)
    assert "student" in words(models) and "teacher" not in words(models)
    legends = page.locator("#divergence figure:visible .role-legend-label").all_text_contents()
    assert set(legends) == {"student"}
    assert "run only on teacher, not on the chosen model" in words("#probing-pos")
    assert page.locator("#probing-pos").locator("figure:visible, table:visible").count() == 0
    assert page.locator("#shift .chart").first.inner_html() == finding
    assert "The findings above keep the charts" in words("#measurements > .note")

    page.click("#probe-pos a[href^='#probing-pos']")  # a finding's link leads to its own model
    assert drawn(page).locator("#chart-probe-pos-teacher .marks").is_visible()


def test_a_points_text_is_reached_by_a_tap_the_mouse_and_the_keyboard(visit, report):
    def centres(page):
        points = page.locator("#pca figure:visible .enlarged .mark-symbol.role-mark").first
        points.scroll_into_view_if_needed()
        boxes = (point.bounding_box() for point in points.locator("path").all()[::16])
        return [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes]

    def said(page):
        return page.locator("#pca figure:visible .readout").text_content()

    desktop, by_keys = visit(report, "#pca&layer=3"), []
    enlarged = desktop.locator("#pca figure:visible .enlarged")
    enlarged.focus()
    enlarged.evaluate("(chart) => scrollBy(0, chart.getBoundingClientRect().top - 600)")
    for _ in range(65):
        desktop.keyboard.press("ArrowRight")
        by_keys.append(said(desktop))
    assert is_in_view(enlarged) and is_in_view(desktop.locator("#pca figure:visible .readout"))
    texts = {f"{name}: {text}" for name in ("garden", "clinic") for text in texts_of(desktop, name)}
    assert len(set(by_keys) & texts) == min(65, len(texts))
    expected = list(dict.fromkeys(by_keys))[::16]
    assert [desktop.mouse.move(*at) or said(desktop) for at in centres(desktop)] == expected

    phone = visit(report, "#pca&layer=3", width=390, has_touch=True, is_mobile=True)
    assert [phone.touchscreen.tap(*at) or said(phone) for at in centres(phone)] == expected
    assert is_in_view(phone.locator("#pca figure:visible .readout"))

    phone.locator("#pca figure:visible canvas").tap(position={"x": 230, "y": 590})
    assert drawn(phone).locator("#pca figure:visible select").input_value() == "7"
    assert is_in_view(phone.locator("#pca figure:visible .enlarged"))

    desktop.locator("#pca figure:visible canvas").click(position={"x": 90, "y": 110})
    assert drawn(desktop).locator("#pca figure:visible select").input_value() == "0"
    with desktop.expect_download() as download:
        desktop.click("#pca figure:visible [value=svg]")
    titles = re.findall(r">Layer (\d+) ·", download.value.path().read_text(encoding="utf-8"))
    assert sorted(map(int, titles)) == [0, *range(LAST_LAYER["teacher"] + 1)]


def test_on_a4_every_chart_is_whole_and_under_its_title(visit, report):
    page = unfolded(visit(report), "pca", "probing-pos", "clustering", "divergence", "scale")
    page.emulate_media(media="print")
    page.set_viewport_size(A4)
    # Chromium breaks columns by the same rules as pages, and a script can measure columns.
    columns = "columns: {width}px; column-fill: auto; column-gap: 0; height: {height}px"
    page.add_style_tag(content=f"body {{ {columns.format(**A4)} }}")
    for above in range(0, A4["height"], 100):  # so that the sheets end at other places
        page.locator("h1").evaluate("(h1, above) => h1.style.paddingTop = `${above}px`", above)
        sheets = page.locator("figure:visible").evaluate_all(SHEETS_OF_FIGURES, A4["width"])
        assert all(len(own) == 1 for own in sheets) and sheets[-1][0] > 4
    assert not page.locator("#controls").is_visible()


def test_a_choice_redraws_only_the_open_charts_that_change_and_each_in_its_own_task(visit, report):
    page = unfolded(visit(report), "clustering", "divergence")
    page.evaluate(
        """() => {
            const embed = vegaEmbed;
            let task = 0;
            window.calls = [];
            window.vegaEmbed = (target, ...rest) => {
                calls.push([target.closest("figure").id, task]);
                setTimeout(() => task++);
                return embed(target, ...rest);
            };
        }"""
    )
    page.check("[name=log]")  # which the NMI has no use for
    charts, tasks = zip(*drawn(page).evaluate("calls"), strict=True)
    assert sorted(charts) == sorted(
        f"chart-{measure}-domains-{model}"
        for measure in ("coral", "mk_mmd")
        for model in LAST_LAYER
    )
    assert len(set(tasks)) == len(tasks)


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    """So many long names that the measures are heatmaps, each compared with the one before."""
    rng, texts = np.random.default_rng(0), tiny.texts("garden", 30 * len(MONTHS))
    results = layershift.analyse(
        {name: rng.normal(n, size=(5, 30, 4)) for n, name in enumerate(MONTHS)},
        texts={name: texts[n :: len(MONTHS)] for n, name in enumerate(MONTHS)},
        measures=["coral", "a_distance", "mk_mmd"],
        pairs="previous",
    )
    return results.save(tmp_path_factory.mktemp("months") / "report.html")


def test_after_a_link_the_keyboard_goes_on_from_where_it_leads(visit, months):
    page = visit(months)
    for anchor in ("measurements", f"changes-{MONTHS[1]}"):
        link = page.locator(f"header a[href='#{anchor}']")
        link.press("Enter")
        drawn(page).keyboard.press("Tab")
        assert is_in_view(page.locator(f"#{anchor} :focus"))
        page.go_back()
        assert drawn(page).locator(":focus").get_attribute("href") == f"#{anchor}"

    chart = page.locator("#figure-shift .chart")
    chart.press("End")
    chart.press("ArrowLeft")
    assert page.locator(".tooltip dd").all_inner_texts()[:2] == [MONTHS[-2], MONTHS[-3]]
    chart.press("Escape")
    assert not page.locator(".tooltip").is_visible()
    chart.locator(".mark-symbol.role-mark path").first.hover(force=True)
    assert page.locator(".tooltip dd").first.inner_text() == MONTHS[1]


def test_a_reload_after_another_run_keeps_the_same_folds_open(visit, months, report, tmp_path):
    def opened():
        return page.locator("details[open]:not(.warning)").evaluate_all("(d) => d.map((e) => e.id)")

    page = visit(shutil.copy(months, tmp_path / "report.html"))
    page.locator(".more:visible > summary").first.click()
    assert unfolded(page, "scale") and opened() == ["", "scale"]
    assert drawn(page.reload() and page) and opened() == ["", "scale"]
    shutil.copy(report, tmp_path / "report.html")
    assert drawn(page.reload() and page) and opened() == ["scale"]


def test_a_reload_after_another_run_stays_near_a_table(visit, months, tmp_path):
    page = visit(path := shutil.copy(months, tmp_path / "report.html"))
    table = page.locator(".listing:visible").last
    table.evaluate("(table) => table.scrollIntoView({block: 'center'})")
    page.wait_for_function("history.state?.position?.[0].key.includes(' ')")  # it has no id
    edition = page.evaluate("history.state.position[0].key").split()[0]
    path.write_text(path.read_text().replace(edition, "another"))
    assert drawn(page.reload() and page) and page.evaluate("scrollY") > 0 and is_in_view(table)


def test_a_drawn_chart_still_tells_a_screen_reader_of_its_keys(visit, report):
    charts = visit(report).locator("[tabindex='0']:has(> .marks)")
    labels = charts.evaluate_all("(charts) => charts.map((chart) => chart.ariaLabel)")
    assert labels and all("The arrow keys" in label for label in labels)


def test_a_value_without_an_interval_gets_none_in_its_tooltip(visit, report):
    page = visit(report, "#changes-clinic-follows")
    page.locator("#changes-clinic-follows figure:visible .chart").first.press("End")
    names = page.locator(".tooltip dt").all_inner_texts()
    assert "Share of the gap explained" in names and "From" not in names


def test_a_fold_says_so_if_the_choices_leave_it_empty(visit, report):
    page = visit(report, "#pca")
    assert not page.locator("#pca .nothing").is_visible()
    page.locator("#pca figure:visible").evaluate("(figure) => figure.hidden = true")
    assert page.locator("#pca .nothing").is_visible()


def test_tab_stops_only_at_a_table_that_scrolls(visit, months):
    page = visit(months, "#claims")
    table = page.locator("#claims .scroll").first
    assert table.get_attribute("tabindex") is None
    page.add_style_tag(content=".scroll { max-height: 2rem }")
    page.wait_for_function("(table) => table.tabIndex === 0", arg=table.element_handle())


def test_in_a_low_window_the_text_of_a_point_leaves_the_chart_free(visit, report):
    page = visit(report, "#pca", height=390)
    chart, text = (page.locator(f"#pca figure:visible .{part}") for part in ("enlarged", "readout"))
    chart.press("ArrowRight")
    box = chart.bounding_box()
    assert is_in_view(chart) and is_in_view(text)
    assert box["y"] + box["height"] <= text.bounding_box()["y"] + 1


def test_charts_follow_the_axes_or_say_so_and_tables_name_what_they_compare(visit, months):
    page = visit(months, "#divergence&depth=relative&log=on")
    unfolded(page, "clustering", "scale", "pca", "significance", "claims")
    for figure in page.locator("#measurements figure:visible").all():
        name, html = figure.get_attribute("data-name"), figure.inner_html()
        is_linear = name.startswith(("a_distance", "nmi", "pca"))
        assert ("stays linear" in html) == is_linear, name
        assert ("keeps its layer numbers" if "pca" in name else "'Relative depth'") in html, name
    labels = page.locator("#clustering figure:visible .role-axis-label text").all_text_contents()
    assert labels[:5] == ["0%", "25%", "50%", "75%", "100%"]

    first = f"“{MONTHS[0]}”"
    assert f"every domain with the first, {first}" in page.inner_text("#measurements > p")
    for fold in ("divergence", "significance", "claims"):
        assert first in page.locator(f"#{fold} .caption").first.inner_text()
    assert "largest shift from the domain before" in page.inner_text("#measure-a_distance")

    claim = page.locator("#claims .listing").first
    claim.locator(".verdict").first.click()
    assert claim.locator(".hint").inner_text().startswith(f"CORAL of “{MONTHS[1]}” against {first}")
    assert chosen(page, domain=MONTHS[1]) and is_in_view(claim.locator(".hint"))
    assert chosen(page, domain=MONTHS[2]) and claim.locator(".hint").inner_text() == ""


def test_on_a_phone_a_tap_shows_values_and_a_choice_leaves_the_chart_in_place(visit, months):
    def tapped(mark):
        box = mark.bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] / 2 + 8, box["y"] + box["height"] / 2)
        assert is_in_view(page.locator(".tooltip"))
        return page.locator(".tooltip dd").all_inner_texts()[:2]

    shared, single = "#chart-mk_mmd-domains-vectors", f"#chart-mk_mmd-{MONTHS[2]}"
    page = visit(months, shared, width=390, has_touch=True, is_mobile=True)
    assert tapped(page.locator(f"{shared} .mark-rect.role-mark path").last) == [MONTHS[-1], "4"]
    top = top_of(page, shared)
    assert top_of(chosen(page, domain=MONTHS[2]), single) == pytest.approx(top, abs=2)
    assert not page.locator(".tooltip").is_visible()
    assert tapped(page.locator(f"{single} .mark-symbol.role-mark path").nth(2)) == ["vectors", "2"]
    page.tap(f"{single} figcaption")
    assert not page.locator(".tooltip").is_visible()

    menu = page.locator("[name=domain]")
    needed = menu.evaluate(
        """(menu) => {
            const pen = document.createElement("canvas").getContext("2d");
            pen.font = getComputedStyle(menu).font;
            return pen.measureText(menu.selectedOptions[0].text).width;
        }"""
    )
    assert is_in_view(menu) and menu.bounding_box()["width"] > needed + 16  # and its arrow
    assert top_of(chosen(page, domain=""), shared) == pytest.approx(top, abs=2)

    tables = unfolded(page, "texts", "claims", "comparisons").locator(".scroll:visible")
    hidden = tables.evaluate_all("(all) => all.map((each) => each.scrollWidth - each.clientWidth)")
    assert set(hidden) == {0} and page.locator("#texts [data-column=Text]:visible").count()


def test_a_dark_page_has_light_labels_and_prints_every_chart_on_white(visit, months):
    def brightness(part):
        """Of the median pixel and of the brightest, as the screen shows them."""
        return page.evaluate(BRIGHTNESS, base64.b64encode(part.screenshot()).decode())

    page = visit(months)
    session = page.context.new_cdp_session(page)
    for is_forced, preferred in ((True, "light"), (False, "dark")):
        page.emulate_media(color_scheme=preferred)
        session.send("Emulation.setAutoDarkModeOverride", {"enabled": is_forced})
        page.wait_for_selector("body[data-dark]")
        median, brightest = brightness(page.locator("header .role-axis-title").first)
        assert median < 60 and brightest > 180

    # With its timers stopped, the page has drawn none of the charts that it opens.
    page.evaluate("window.setTimeout = () => {}; divergence.open = pca.open = true")
    assert page.locator("#measurements .marks").count() == 0
    count = "measurements.querySelectorAll('svg.marks, canvas').length"
    page.evaluate(f"addEventListener('afterprint', () => window.printed = {count})")
    page.pdf()
    assert page.evaluate("printed") == 3 + 2
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
