"""The first screen, the terminal and the findings stay short, and say what is so."""

import dataclasses
import functools
import re

import numpy as np
import pytest

import layershift
import tiny
from layershift.report.overview import MOST_ROWS
from layershift.report.render.layout import blocks_of
from layershift.report.render.terminal import summary
from layershift.report.shift.comparison import FACTORS, comparisons_of
from layershift.report.shift.difference_blocks import difference_block
from layershift.report.shift.difference_findings import aspects

GARDEN = tiny.texts("garden", 240)
OLD, NEW = GARDEN[:120], GARDEN[120:]
PEAK = 2


@functools.cache
def analysed(count):
    """Each domain lies further from the first than the one before, and most so at one layer."""
    rng, profile = np.random.default_rng(0), np.array([0.2, 0.4, 1, 0.4])[:, None, None]
    offsets = np.linspace(0, 2, count)
    vectors = {f"d{n}": rng.normal(size=(4, 150, 4)) + o * profile for n, o in enumerate(offsets)}
    return layershift.analyse(vectors, measures=["variance_share"], size=30)


def first_screen(results):
    [block] = results._sections[0].blocks
    return block


@pytest.mark.parametrize("count", [2, 26])
def test_the_first_screen_has_the_largest_shifts_and_one_picture_of_all_domains(count):
    block = first_screen(analysed(count))
    [table], [picture] = block.listings, block.panels
    rest = [name for fold in block.folds for name in fold.listings[0].rows["Domain"]]
    names = [f"d{n}" for n in range(1, count)]
    assert sorted([*table.rows["Domain"], *rest]) == sorted(names)
    assert len(table.rows) <= MOST_ROWS and set(table.rows["Domain"]) >= set(names[-4:])
    assert set(table.rows["Peak layer"]) == {str(PEAK)}
    assert set(picture.rows["series"]) == set(names)


def test_26_domains_get_no_more_words_or_open_charts_than_two():
    def sizes(results):
        blocks = [block for section in results._sections for block in section.blocks]
        lines = summary(results.findings, results._sections).splitlines()
        return len(results.findings), sum(len(block.panels) for block in blocks), len(lines)

    few, many = sizes(analysed(2)), sizes(analysed(26))
    assert many[1] == few[1] and many[0] <= few[0] + 2 and many[2] <= few[2] + MOST_ROWS + 1
    for finding in analysed(26).findings:
        assert len(re.findall(r"\.(?: |$)", finding.answer)) <= 2
        assert len(finding.answer.split()) <= 50


def test_a_findings_numbers_are_in_the_chart_beside_it():
    results = analysed(26)
    said = {finding.anchor: finding.answer for finding in results.findings}
    drawn = {b.anchor: b.panels[0].rows for b in blocks_of(results._sections) if b.panels}
    top = drawn["shift"].nlargest(1, "value").iloc[0]
    assert f"“{top['name']}”" in said["shift"] and f"{top['value']:.3f}" in said["shift"]
    for anchor, digits in (("measure-variance_share", ".1%"), ("measure-nmi", ".2f")):
        own = drawn[anchor].query("series == @top['name']").set_index("layer")["value"]
        assert own.idxmax() == PEAK and f"at layer {PEAK}" in said[anchor]
        assert f"{own.max():{digits}}" in said[anchor]


def test_a_domain_without_a_shift_gets_no_number_and_no_peak():
    x, y, z = np.random.default_rng(0).normal(size=(3, 3, 100, 4))
    results = layershift.analyse({"old": x, "same": y, "moved": z + 1}, measures=[])
    same, moved = first_screen(results).listings[0].rows.to_dict("records")
    assert (same["Shift"], same["Peak layer"]) == ("within noise", "")
    assert float(moved["Shift"]) > 0.1 and moved["Peak layer"]
    assert "A hollow point is within sampling noise." in results._panels["shift"].note


@pytest.mark.parametrize(
    ("added", "expected"), [("her", ["her"]), ("her refund", ["refund", "her"])]
)
def test_function_words_give_way_to_other_terms(added, expected):
    """Every text gets the first word, so it has the highest score."""
    first, *others = added.split()
    new = [" ".join([first, text, *others[: n % 2]]) for n, text in enumerate(NEW)]
    results = layershift.analyse({"old": OLD, "new": new})
    assert results.tables["terms"]["term"].iloc[0] == "her"
    [terms] = first_screen(results).listings[0].rows["Marking terms"]
    assert terms.split(", ")[: len(expected)] == expected


def test_the_chart_of_terms_has_no_function_word_that_the_finding_leaves_out():
    added = ("refund", "parcel", "invoice", "courier", "voucher")
    results = layershift.analyse(
        {"old": OLD, "new": [f"her {text} {added[n % 5]}" for n, text in enumerate(NEW)]}
    )
    [rows] = results.chart("terms-new").to_dict()["datasets"].values()
    drawn = {row["name"] for row in rows}
    assert "her" in set(results.tables["terms"]["term"]) - drawn and drawn >= set(added)


@pytest.mark.parametrize(
    ("new", "note"),
    [
        ([f"{text}." for text in NEW], "The difference of “new” looks like a formatting artefact."),
        ([f"{t}." for t in tiny.texts("clinic", 120)], "Formatting may cause part of the"),
        (tiny.texts("clinic", 120), None),
    ],
)
def test_the_first_screen_and_the_terminal_say_when_formatting_differs(new, note):
    results = layershift.analyse({"old": OLD, "new": new})
    [table] = first_screen(results).listings
    assert table.caption.startswith(note) if note else not table.caption
    assert table.caption in " ".join(summary(results.findings, results._sections).split())


def test_a_domain_that_is_back_to_normal_does_not_lead_the_findings_by_layer():
    rng, means = np.random.default_rng(0), {"january": 0, "february": 1, "march": 4, "april": 0}
    vectors = {name: rng.normal(mean, size=(3, 200, 8)) for name, mean in means.items()}
    findings = layershift.analyse(vectors, pairs="previous", measures=["a_distance"]).findings
    [answer] = [each.answer for each in findings if each.anchor == "measure-a_distance"]
    assert "tells “march” from “january” 100.0% of the time" in answer


def test_a_significant_shift_is_not_hidden_by_larger_ones_that_are_noise():
    rng = np.random.default_rng(1)
    vectors = {"old": rng.normal(size=(1500, 8)), "big": rng.normal(0.1, size=(1500, 8))}
    vectors |= {f"small{n}": rng.normal(0.12, size=(12, 8)) for n in range(24)}
    results = layershift.analyse(vectors, measures=[])
    assert "big" not in set(results.tables["shift"].nlargest(MOST_ROWS, "value")["domain"])
    [table] = first_screen(results).listings
    assert "big" in set(table.rows["Domain"]) and "significant shift counts" in table.caption
    assert results._panels["shift"].chart.names[0] == "big"
    assert "Among the significant comparisons" in results.findings[0].answer
    assert "Among" not in analysed(26).findings[0].answer
    assert not first_screen(analysed(2)).listings[0].caption


def test_a_measure_that_is_left_out_is_mentioned_with_the_settings(tmp_path):
    page = analysed(2).save(tmp_path / "report.html").read_text(encoding="utf-8")
    before, settings = page.split('id="settings"')
    question = "How well can the domains be told apart?"
    assert question in settings and question not in before


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        ((0.84, 0.86, 0.85), "mean vectors about equally (on average 84%, 86% and 85%)."),
        ((0.4, 0.86, 0.85), "in terms and topics explain the gap"),
        ((0.4, 0.86, 0.7), "in terms explain on average 86% of the gap"),
    ],
)
def test_one_kind_of_feature_gets_the_credit_only_by_a_margin(shares, expected):
    rng, texts = (
        np.random.default_rng(0),
        {"old": OLD, "new": [f"{t}." for t in tiny.texts("clinic", 120)]},
    )
    vectors = {name: rng.normal(3 * n, size=(4, 120, 4)) for n, name in enumerate(texts)}
    evidence = layershift.analyse(vectors, texts=texts, measures=[])._evidence
    by_layer = evidence.tables["shift_by_layer"].assign(**dict(zip(FACTORS, shares, strict=True)))
    evidence = dataclasses.replace(evidence, tables={**evidence.tables, "shift_by_layer": by_layer})
    [sentence] = aspects(*comparisons_of(evidence))["follows"]
    assert sentence.startswith("At layers 0–3 of") and expected in sentence

    tables = {**evidence.tables, "surface": evidence.tables["surface"].assign(p_adjusted=1.0)}
    [alike] = comparisons_of(dataclasses.replace(evidence, tables=tables))
    [chart] = difference_block(alike).folds[-1].panels
    assert "surface" not in str(aspects(alike)["follows"])
    assert "The surface features do not clearly differ" in chart.note
