"""`analyse`, and through it the sentences about a shift, on data whose change is known."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch

import layershift
import tiny
from layershift import InputError

GARDEN, CLINIC = ([f"{t}." for t in tiny.texts(name, 900)] for name in ("garden", "clinic"))
OLD, SAME = GARDEN[:300], GARDEN[300:600]
RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(2, 3, 60, 8))


@pytest.fixture(scope="module")
def encoder(model_folder):
    return layershift.Encoder(model_folder("bert"))


@pytest.fixture
def said(encoder):
    def said(new, **options):
        results = layershift.analyse(
            {"old": OLD, "new": new}, encoder, pooling="mean", measures=[], **options
        )
        findings = (f for f in results.findings if not f.is_warning)
        return " ".join(f"{f.answer} {f.detail}" for f in findings), results

    return said


def test_two_halves_of_one_corpus_are_noise_and_are_not_described(said):
    text, results = said(SAME)
    assert "“new” is no further from “old” than sampling noise" in text
    assert "more often" not in text
    assert results.tables["terms"].empty and results.charts == ["shift-by-layer", "shift"]


def test_a_planted_topic_is_named_and_is_no_artefact(said):
    text, results = said(SAME[:240] + CLINIC[:60])
    assert "Yes, “new” differs from “old”" in text and "artefact" not in text
    assert re.search("“new” more often contain [^.]*“nurse", text)
    assert re.search("The topic “[^”]*nurse[^”]*” (is new|grew): it covers 2.% of “new”", text)
    examples = results.tables["topics"].query("p_adjusted < 0.001")["examples"].iloc[0]
    assert set(examples.splitlines()) < set(CLINIC)
    assert {"terms-new", "topics-new", "follows-new"} < set(results.charts)


def test_stripped_punctuation_is_called_an_artefact(said):
    text, results = said([text.rstrip(".") for text in SAME])
    assert "formatting artefact" in text and "closing punctuation (0% against 100%)" in text
    assert "No term stands out" in text and "changes in surface features explain" in text
    assert "terms explain" not in text and "formatting artefact" in results.findings[-1].answer


def test_other_content_in_another_format_is_no_artefact(said):
    text, _ = said([text.rstrip(".") for text in CLINIC[:300]])
    assert "artefact" not in text and "Formatting alone tells the two apart 100%" in text


def test_what_the_model_cannot_see_is_still_told(said):
    text, _ = said([text.upper() for text in SAME])
    assert "than sampling noise" in text and "differ all the same" in text
    assert "formatting artefact" in text and "capital" in text


def test_without_show_texts_no_term_or_example_appears(said, tmp_path):
    text, results = said(SAME[:240] + CLINIC[:60], show_texts=False)
    page = results.save(tmp_path / "report.html").read_text()
    everything = page + results._repr_html_() + "".join(t.to_csv() for t in results.tables.values())
    assert "terms mark one side" in text and re.search(r"Topic \d+ (is new|grew)", text)
    assert not any(word in everything for word in ("tumour", "sparrow", "gardener"))


def test_texts_and_their_vectors_give_the_same_tables(encoder, tmp_path):
    texts = {"<b>old</b>": OLD[:100], 2024: pd.Series(CLINIC[:90], index=range(5, 95))}
    vectors = {name: encoder.embed(own) for name, own in texts.items()}
    first = layershift.analyse(texts, encoder, measures=["mk_mmd"])
    second = layershift.analyse(vectors, texts=texts, measures=["mk_mmd"])
    for name in ("shift", "terms", "topics", "divergence", "significance", "clustering"):
        tables = [
            r.tables[name].drop(columns=["model", "pooling"], errors="ignore")
            for r in (first, second)
        ]
        pd.testing.assert_frame_equal(*tables)
        assert len(tables[0])
    assert all(first.chart(name).to_dict() for name in first.charts)
    for page in (first.save(tmp_path / "a/report.html").read_text(), first._repr_html_()):
        assert "<b>old</b>" not in page and "&lt;b&gt;old" in page
    with pytest.raises(InputError, match=r"no chart 'shif'.*shift"):
        first.chart("shif")


@pytest.mark.parametrize(
    "convert", [np.ndarray.tolist, pd.DataFrame, torch.tensor, lambda v: pd.Series(list(v))]
)
def test_vectors_in_any_container(convert):
    expected, found = (
        layershift.analyse({"a": f(X[0]), "b": f(Y[0] + 1)}, measures=[]).tables["shift"]
        for f in (np.array, convert)
    )
    pd.testing.assert_frame_equal(found, expected)


def test_vectors_need_no_transformers(tmp_path):
    script = (
        "import sys, numpy, layershift\n"
        "x, y = numpy.random.default_rng(0).normal(size=(2, 40, 8))\n"
        "results = layershift.analyse({'a': x, 'b': y + 1})\n"
        "results.save('report.html'), results.chart('shift'), layershift.load\n"
        "print(results, 'transformers' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert "Yes, “b” differs from “a”" in done.stdout and done.stdout.endswith("False\n"), (
        done.stderr
    )


def test_months_of_a_dataframe_without_a_model():
    table = pd.DataFrame(
        {"text": GARDEN[:203] + CLINIC[:100], "month": np.repeat([1, 2, 3, 4], [3, 100, 100, 100])}
    )
    text = repr(layershift.analyse(table.groupby("month")["text"], pairs="previous"))
    assert (
        "skipped: 1 (3)" in text
        and "How does “4” differ from “3”?" in text
        and "“3” differ" not in text
    )


@pytest.mark.parametrize(
    ("offsets", "expected"),
    [((1, 2), "“c” is furthest"), ((2, 1), "“b” is furthest"), ((2, 2), "too small to rank")],
)
def test_the_furthest_domain_is_named(offsets, expected):
    domains = {"a": X, "b": Y + offsets[0], "c": Y - offsets[1]}
    assert expected in layershift.analyse(domains, measures=[]).findings[0].answer


def test_all_pairs_are_corrected_for_their_number_and_none_depends_on_another():
    domains = {name: RNG.normal(size=(40, 8)) + (name == "d") for name in "abcd"}
    results = layershift.analyse(domains, pairs="all", measures=[])
    rows = results.tables["shift"].set_index(["reference", "domain"])
    assert list(rows.query("p_adjusted <= 0.05").index) == [(name, "d") for name in "abc"]
    assert len(rows) == 6 and (rows["p_adjusted"] >= rows["p_value"]).all()
    assert "3 of 6 comparisons" in results.findings[0].answer
    assert "“d” is in each of them" in results.findings[0].answer
    assert sum("How does" in finding.question for finding in results.findings) == 1
    assert "rect" in json.dumps(results.chart("shift").to_dict())
    alone = layershift.analyse({n: domains[n] for n in "bc"}, measures=[]).tables["shift"]
    assert (
        alone.loc[0, ["value", "p_value"]].tolist()
        == rows.loc[("b", "c"), ["value", "p_value"]].tolist()
    )


@pytest.mark.parametrize(
    ("domains", "options", "message"),
    [
        ([X, Y], {}, "Give `domains` by name"),
        ({"a": X}, {}, "at least two domains"),
        ({"a": X[:, :3], "b": Y}, {}, "'a' has 3"),
        ({"a": X, "b": Y * 1e20}, {}, "Scale all domains down"),
        ({"a": X, "b": Y[0]}, {}, "'a' is 3 × texts × 8, and 'b' is 1 × texts × 8"),
        ({"a": X, "b": OLD}, {}, "'b' is texts"),
        ({"a": X[0], "b": np.vstack([Y[0], [np.nan] * 8])}, {}, "NaN or an infinity in row 60"),
        ({"a": X[0], "b": [[1, 2], [3]]}, {}, "vectors of one length"),
        ({"a": OLD, "b": pd.Series([None, "a b"])}, {}, r"domains\['b'\]\[0\] is nan"),
        ({"a": OLD, "b": pd.DataFrame({"text": OLD})}, {}, "Pass its column of texts"),
        ({"a": X, "b": Y}, {"texts": {"a": OLD[:60], "b": OLD}}, "60 rows, and texts.'b'. has 300"),
        ({"a": X, "b": Y}, {"encoder": "bert"}, "vectors already"),
        ({"a": X, "b": Y}, {"pairs": "prev"}, "previous"),
    ],
)
def test_bad_input_is_named(domains, options, message):
    with pytest.raises(InputError, match=message):
        layershift.analyse(domains, **options)


def test_one_dimension_is_enough():
    assert "Yes, “b” differs" in repr(layershift.analyse({"a": X[0, :, :1], "b": Y[0, :, :1] + 2}))


def test_a_later_period_does_not_revise_an_earlier_one():
    rng, months = np.random.default_rng(0), pd.period_range("2024-01", periods=15, freq="M")
    vectors = {month: rng.normal(size=(30, 8)) + 0.6 * (n == 1) for n, month in enumerate(months)}
    early, late = (
        layershift.analyse(dict(list(vectors.items())[:n]), measures=[]).tables["shift"]
        for n in (3, 15)
    )
    assert early["p_adjusted"][0] < 1 and list(early["p_adjusted"]) == list(late["p_adjusted"][:2])
