"""Which texts and labels count as evidence."""

from dataclasses import replace

import numpy as np
import pytest

from layershift.assessment.labels import UNLABELLED
from layershift.assessment.new_labels import to_label
from layershift.assessment.predictions import Predictions
from simulated import assessed, domain, named, said, score, tables_of, texts_of

OLD, PARTIAL = domain(400, has_head=True), "are not a random sample"


def joined(*domains):
    features = np.concatenate([each.features for each, _ in domains], axis=1)
    scores = np.concatenate([each.scores for each, _ in domains])
    return Predictions(features, scores), np.concatenate([labels for _, labels in domains])


def export(seed, offset=3):
    """1,000 rows like the labelled ones, and 3,000 later rows."""
    parts = (
        domain(n, offset=o, seed=seed + n, has_head=True) for n, o in ((1000, 0), (3000, offset))
    )
    return *joined(*parts), texts_of(f"export {seed}", 4000)


def sheet(texts, rows, labelled=()):
    labels = {"new": [True if row in labelled else None for row in range(len(texts))]}
    return [row["row"] for row in to_label({"new": texts}, {"new": rows}, labels, 100, 0)]


def with_labels_at(rows, new, truth, texts):
    labels = np.where(np.isin(np.arange(len(truth)), rows), truth, UNLABELLED)
    return tables_of(OLD, (new,), labels, {"new": texts})


@pytest.mark.parametrize("drawn", ["by a sheet", "by a sheet, and then sorted", "in the file"])
def test_labels_from_before_an_export_grew_do_not_measure_all_of_it(drawn):
    new, truth, texts = export(1)
    rows = np.arange(0, 1000, 10) if drawn == "in the file" else sheet(texts, range(1000))
    if "sorted" in drawn:
        order = np.random.default_rng(0).permutation(4000)
        new, truth, texts = new.take(order), truth[order], [texts[row] for row in order]
        rows = np.argsort(order)[rows]
    tables = with_labels_at(rows, new, truth, texts)
    measured, accuracy = score(tables, "measured"), np.mean(new.predicted == truth)
    assert measured["low"] < accuracy < measured["value"] - 0.15
    assert tables["assessed"]["labels_cover"].item() == pytest.approx(0.25, abs=0.06)
    assert PARTIAL in said(tables) and "by the labels of" not in said(tables)


def test_the_next_sheet_makes_the_labels_a_random_sample_again():
    new, truth, texts = export(2)
    first = sheet(texts, range(1000))
    tables = with_labels_at([*first, *sheet(texts, range(4000), first)], new, truth, texts)
    measured = score(tables, "measured")
    assert (
        measured["low"] < np.mean(new.predicted == truth) < measured["high"] < measured["low"] + 0.2
    )
    assert 120 < tables["assessed"]["measuring_labels"].item() < 175 and PARTIAL not in said(tables)


@pytest.mark.parametrize("drawn", ["by a sheet", "at random", "from the top of a shuffled file"])
def test_a_random_sample_measures_all_the_texts(drawn):
    new, truth, texts = export(3, offset=0 if "shuffled" in drawn else 3)
    rows = {
        "by a sheet": np.delete(sheet(texts, range(4000)), [4, 50]),
        "at random": np.random.default_rng(0).choice(4000, 98, replace=False),
    }.get(drawn, np.arange(98))
    text = said(with_labels_at(rows, new, truth, texts))
    assert "by the labels of 98 new texts" in text and PARTIAL not in text


def test_the_labelled_rows_are_left_out_of_an_export_that_holds_them_again():
    later = domain(300, offset=2, seed=1, has_head=True)
    texts = {"new": texts_of("old", 400) + texts_of("new", 300)}
    both = assessed(OLD, {"new": joined(OLD, later)[0]}, texts)
    tables = both.tables({"new": named([*OLD[1], *[UNLABELLED] * 300])})
    assert tables["estimates"].equals(tables_of(OLD, later)["estimates"])
    assert list(tables["predictions"]["row"]) == list(range(400, 700))
    assert "400 of its rows are among the labelled texts. They are left out" in said(tables)
    assert "says nothing about new texts" in said(
        tables_of(OLD, OLD, None, {"new": texts["new"][:400]})
    )


def test_a_few_common_texts_on_both_sides_stay():
    texts = {
        side: ["hi"] * 60 + texts_of("both", 15) + texts_of(side, 325) for side in ("old", "new")
    }
    tables = tables_of(OLD, domain(400, seed=1, has_head=True), None, texts)
    assert len(tables["predictions"]) == 400 and "repeats" not in said(tables)


@pytest.mark.parametrize("is_flipped", [False, True])
def test_a_text_under_two_labels_is_named(is_flipped):
    rows = np.r_[np.arange(400), np.arange(40)]
    labels = np.r_[OLD[1], OLD[1][:40] ^ is_flipped]
    texts = {"old": [*texts_of("old", 400), *texts_of("OLD ", 40)]}
    old = replace(OLD[0].take(rows), groups=rows), labels
    text = said(tables_of(old, domain(100, seed=1, has_head=True), None, texts))
    assert ("40 texts have more than one label" in text) == is_flipped
    assert ("at old.csv:2 and “" in text and "at old.csv:402" in text) == is_flipped


def test_labels_of_old_rows_do_not_teach_the_correction_their_class_shares():
    parts = (domain(500, shares, seed=1, has_head=True) for shares in ((1, 0), (0, 1)))
    (new, truth), texts = joined(*parts), texts_of("new", 1000)
    rows = sheet(texts, range(500))
    corrected = with_labels_at(rows, new, truth, texts)["predictions"]["corrected"]
    assert corrected[500:].equals(tables_of(OLD, (new,))["predictions"]["corrected"][500:])
    assert set(corrected[rows]) == {"a"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("old_labels", ["in the file", "by a sheet"])
@pytest.mark.parametrize(("added", "further"), [(80, 0), (150, 0), (600, 0), (600, 20), (150, 100)])
def test_the_interval_holds_however_much_was_added_and_labelled_since(
    seed, old_labels, added, further
):
    new, truth = joined(
        *(domain(n, seed=seed + n, offset=o, has_head=True) for n, o in ((1000, 0), (added, 9)))
    )
    texts = texts_of(f"export {seed}", len(truth))
    rows = list(range(1000)) if old_labels == "in the file" else sheet(texts, range(1000))
    rows += sheet(texts, range(len(texts)), set(rows))[:further]
    measured = score(with_labels_at(rows, new, truth, texts), "measured")
    assert measured["low"] < np.mean(new.predicted == truth) < measured["high"]


def test_labels_of_the_likeliest_errors_measure_nothing():
    new, truth = domain(600, seed=1, has_head=True)
    rows = tables_of(OLD, (new,))["predictions"].nlargest(50, "error_probability")["row"]
    assert PARTIAL in said(with_labels_at(rows, new, truth, texts_of("new", 600)))


def test_copies_of_the_labelled_texts_do_not_narrow_the_range():
    def width(copies):
        rows = np.tile(np.arange(60), copies)
        old = replace(OLD[0].take(rows), groups=rows), OLD[1][rows]
        return np.ptp(
            score(tables_of(old, domain(600, seed=1, has_head=True)), "default")[["low", "high"]]
        )

    assert width(10) > 0.75 * width(1)
