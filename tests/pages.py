"""Reading a report in a browser."""


def drawn(page):
    """The page, once it has drawn what the last action asked for."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    page.wait_for_selector("body[data-state=drawn]")
    return page


def unfolded(page, *anchors):
    for anchor in anchors:
        page.click(f"#{anchor} > summary")
    return drawn(page)


def chosen(page, **choices):
    for name, value in choices.items():
        page.select_option(f"#controls [name={name}]", value)
    return drawn(page)


def texts_of(page, domain):
    """Those that the points of a PCA can show."""
    data = "JSON.parse(document.getElementById('report-data').textContent)"
    return page.evaluate(f"(domain) => Object.values({data}.texts[domain])", domain)


def top_of(page, selector):
    return page.locator(selector).bounding_box()["y"]


def is_in_view(part):
    """Whether all of it is within the window."""
    box, window = part.bounding_box(), part.page.viewport_size
    sides = (("x", "width"), ("y", "height"))
    return all(-1 < box[start] < window[size] - box[size] + 1 for start, size in sides)
