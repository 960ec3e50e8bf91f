"""From files with a known fault to the warning, and from sound files to none."""

import json
import random
import re

import pandas as pd
import pytest

import in_process
import made_up
import tiny
from layershift.corpora.checks import looks_like_prose
from layershift.disk import read_json, read_rows, write_json
from layershift.report.evidence import Evidence
from layershift.report.findings import find
from layershift.report.warnings import warnings
from layershift.stages.check_sample import CheckSample
from layershift.stages.check_tokens import CheckTokens
from layershift.stages.training_data import TrainingData


def sentences(count, seed=0):
    rng = random.Random(seed)
    return [" ".join(rng.choices(tiny.WORDS, k=rng.randrange(6, 14))) for _ in range(count)]


@pytest.fixture
def said(tmp_path, write, model_folder):
    """The warnings about a domain of these lines, beside a sound one."""

    def said(lines, show_texts=True, **options):
        files = {"sound": sentences(200), "new": lines}
        domains = [
            {"name": k, "files": str(write(f"{k}.txt", "\n".join(v)))} for k, v in files.items()
        ]
        domains[1] |= options
        config = {"sample": {"size": 30, "splits": 3}, "report": {"show_texts": show_texts}}
        plan = in_process.plan_of(tmp_path, domains=domains, **config)
        samples = in_process.sample(plan)
        write_json(plan.results / "pin.json", {"id": str(model_folder("bert")), "revision": ""})
        jobs = [
            (j, {"texts": f"samples/{j.domain}.jsonl", "counts": f"samples/{j.domain}.json"})
            for j in plan.jobs(CheckSample)
        ]
        jobs += [
            (
                *plan.jobs(CheckTokens),
                {"pin": "pin.json", "texts": samples, "data": [], "tests": []},
            )
        ]
        rows = pd.concat(in_process.run(plan, *job)["data_checks"] for job in jobs)
        shown = list(read_rows(plan.results / "samples/new.jsonl")) if show_texts else []
        texts, places = ({"new": [row[key] for row in shown]} for key in ("text", "source"))
        counts = {name: read_json(plan.results / f"samples/{name}.json") for name in files}
        tables = made_up.tables({}) | {"data_checks": rows}
        evidence = Evidence(plan.study, tables, texts, places, counts)
        return " ".join(f"{found.question} {found.answer}" for found in warnings(evidence))

    return said


def test_a_cell_that_may_be_several_rows_is_named(said):
    rows = ["id,text", '0,"a screen\n1,of 15"', *(f"2,{text}" for text in sentences(200, 1))]
    assert re.search(r"misread.*look like rows.*new.txt:2\)", said(rows, format="table"))
    assert said(rows, format="table", quoted=True) == ""


def test_a_domain_with_too_few_texts_gets_smaller_splits_and_says_so(said):
    assert "splits of 30, so “new” has 29 in each" in said(sentences(89, 1))


def test_sound_text_with_blank_lines_and_a_few_repeats_gets_none(said):
    assert said([f"{text}\n" for text in sentences(200, 1) + sentences(20, 1)]) == ""


def test_a_script_that_the_tokenizer_lacks_is_named_with_its_share(said):
    rng = random.Random(0)
    lines = [" ".join("".join(rng.choices("ሀለሐመሠረሰቀበተ", k=4)) for _ in range(6)) for _ in range(99)]
    assert "The tokenizer of “m” makes unknown tokens of 100% of “new”," in said(lines)


def test_a_part_in_an_unknown_script_without_spaces_is_noticed(said):
    rng = random.Random(0)
    khmer = ["".join(rng.choices("កខគឃងចឆជ", k=30)) for _ in range(40)]
    assert re.search(r"unknown tokens of [234]\d% of “new”", said(sentences(80, 1) + khmer))


def test_texts_that_training_cuts_are_counted(tmp_path, write, model_folder):
    objective = {"kind": "mlm", "train": {"files": str(write("a.txt", "a"))}}
    adaptation = {"name": "a", "base": "m", "max_length": 8, "objectives": [objective]}
    plan = in_process.plan_of(tmp_path, adaptations=[adaptation])
    train = [{"text": "rose " * count} for count in (5, 6, 7, 8)]
    files = {
        "pin": {"id": str(model_folder("bert")), "revision": ""},
        "tests": {},
        "data": {"objectives": {"mlm": {"train": train}}},
    }
    for name, content in files.items():
        write_json(plan.results / name, content)
    found = in_process.run(plan, *plan.jobs(CheckTokens), {"texts": [], **{n: n for n in files}})
    [warning] = warnings(Evidence(plan.study, made_up.tables({}) | found))
    assert "cut 50% of the set “train” of the adaptation “a” at 8 tokens" in warning.answer


def test_what_is_dropped_is_told_by_reason_with_how_to_keep_it(said):
    lines = [*sentences(100, 1), *(f"RT @a: {t}" for t in sentences(60, 2)), *["ok"] * 40]
    warning = said(lines, tweets=True)
    assert "Of “new”, layershift dropped 30% as retweets and 20% as too short." in warning
    assert (
        "`retweets: true`" in warning and "`sample.min_words`" in warning and "sound" not in warning
    )


def test_near_copies_are_found(said):
    lines = [
        f"{text} (ticket {5 * n + copy})"
        for n, text in enumerate(sentences(20, 1))
        for copy in range(5)
    ]
    assert re.search(r"(9\d|100)% of “new” has a near copy in its sample", said(lines))


def test_code_is_shown_by_a_line_unless_texts_are_private(said):
    lines = [f"{a} = load({b}, mode={c})" for a, b, c, *_ in map(str.split, sentences(120, 1))]
    assert "100% of “new” looks like code, markup or data, as at" in said(lines)
    assert "= load(" in said(lines) and "load" not in said(lines, show_texts=False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The CO2 level rose by 3.5% (p < 0.05) in 2019, as in Fig. 2.", True),
        ("@my_friend lol see https://a.org/a_b?x=1 #so_good 👍", True),
        ("今天的天气非常好，我们去公园吧。", True),
        ('<li class="item"><a href="/x">Home page</a></li>', False),
        ("3\tdog\tdog\tNOUN\tNN\t_\t4\tnsubj\t_\t_", False),
        ("2024-03-01 12:00:07 200 GET 10.0.0.1 512", False),
        ("2024-01-01 12:00:01 INFO Starting the server on its usual port", False),
        ('<div class="a">今天的天气非常好我们一起去公园散步吧</div>', False),
        ("the/DT bus/NN was/VBD late/JJ", False),
        ('"full_text" : "the bus was late",', False),
    ],
)
def test_prose_is_told_from_what_is_not(text, expected):
    assert looks_like_prose(text) == expected


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_labelled_data_is_told_by_label_and_a_mistyped_key_is_reported(tmp_path, write, suffix):
    texts = sentences(200)
    rows = pd.DataFrame({"text": texts, "label": ["on", "off"] * 100})
    is_retweet = (rows.index < 100) & (rows["label"] == "on")
    if suffix == "csv":
        content = rows.assign(text=rows["text"].mask(is_retweet, "RT @a: so")).to_csv(index=False)
    else:
        records = rows.assign(retweeted_status=is_retweet).to_dict("records")
        content = "\n".join(map(json.dumps, records))
    source = {"label_column": "label", "tweets": True}
    train = source | {
        "files": str(write("train.csv", rows.assign(text=sentences(200, 1)).to_csv(index=False)))
    }
    test = source | {
        "name": "texas",
        "files": str(write(f"a.{suffix}", content)),
        "labels": {"of": None},
    }
    objectives = [{"kind": "classify", "train": train, "test": [test]}]
    plan = in_process.plan_of(
        tmp_path, adaptations=[{"name": n, "base": "m", "objectives": objectives} for n in "ab"]
    )
    inputs = in_process.training_inputs(plan)
    outputs = {"data": "d.json", "tests": "t.json"}
    found = pd.concat(
        in_process.run(plan, job, inputs, **outputs)["data_checks"]
        for job in plan.jobs(TrainingData)
    )
    dropped, unused = warnings(Evidence(plan.study, made_up.tables({}) | {"data_checks": found}))
    assert dropped.answer == (
        "Of the set “texas” of the adaptation “a”, layershift dropped 25% as retweets. That is 50% "
        "of the label “on”, and scores hold only for the rest. "
        "Set `retweets: true` to keep retweets."
    )
    assert unused.answer.endswith("adaptation “a” has the label 'of'. Did you mean 'off'?")


@pytest.mark.parametrize(
    ("limit", "advice"), [(64, "Raise `max_length`"), (None, "`sentences: true`")]
)
def test_truncation_names_its_cause_and_stands_before_the_findings(tmp_path, write, limit, advice):
    source = {"files": str(write("a.txt", "a b c"))}
    selection = {"name": "s", "pool": source, "like": source, "scorer": "random"}
    study = in_process.plan_of(
        tmp_path, models=[{"name": "m", "id": "x", "max_length": limit}], selections=[selection]
    ).study
    rows = {
        "models": [
            {"model": "m", "domain": "long", "truncated": 0.61},
            {"model": "m", "domain": "short", "truncated": 0.01},
        ],
        "selection_origins": [dict(selection="s", pool=2, selected=1)],
    }
    first, _ = find(Evidence(study, made_up.tables(rows)))
    assert first.is_warning and advice in first.answer
    assert "The model “m” cut 61% of “long” at" in first.answer
    assert ("`max_length` of 64" in first.answer) == bool(limit) and "short" not in first.answer
