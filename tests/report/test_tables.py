"""How the page writes a table's cells."""

import numpy as np

import layershift
from layershift.report.render.layout import Block, Marked, Section, listing_of
from layershift.report.render.page import render_page


def page_with(listing):
    old, new = np.random.default_rng(0).normal(size=(2, 20, 4))
    evidence = layershift.analyse({"old": old, "new": new}, measures=[])._evidence
    first = Section("", "findings", blocks=[Block(listings=[listing])])
    return render_page(evidence, [], [first])


def test_a_marked_cell_is_highlighted_and_stays_text():
    cell = Marked("<i>I met ", "Ada & <b>", " in </td>Paris")
    listing = listing_of("", [{"Text": cell, "Empty": ""}, {"Type": "PER"}]).without_empty_columns()
    assert listing.rows.to_dict("list") == {"Text": [cell, ""], "Type": ["", "PER"]}
    expected = "&lt;i&gt;I met <mark>Ada &amp; &lt;b&gt;</mark> in &lt;/td&gt;Paris</td>"
    assert expected in page_with(listing)
