import pytest

from layershift import InputError
from layershift.adaptation.data import SourcedExample, shuffled
from layershift.adaptation.exclusion import Measured
from layershift.adaptation.withholding import DataSplits
from layershift.config import Study
from layershift.corpora.records import Text
from layershift.stages.adapt import Adapt
from layershift.stages.plan import Plan
from layershift.stages.training_data import TrainingData

ROWS = [f"g{n % 10},{'ab'[n % 2]},@bob said thing {n} &amp; more,second {n}" for n in range(100)]


@pytest.fixture
def source(write):
    path = write("a.csv", "\n".join(["who,label,text,other", *ROWS]))
    return {"files": str(path), "label_column": "label"}


def plan(*adaptations):
    named = [
        {"name": f"a{n}", "base": f"a{n - 1}" if n else "m", **own}
        for n, own in enumerate(adaptations)
    ]
    return Plan(Study(study="s", models=[{"name": "m", "id": "x"}], adaptations=named))


def divide(*adaptations, measured=()):
    return DataSplits(
        plan(*adaptations).jobs(TrainingData)[0].data,
        Measured([([{"text": text} for text in measured], None)]),
    )


def numbers(examples):
    return {int(example["text"].split()[3]) for example in examples}


def test_a_test_text_is_withheld_as_a_tweet_as_half_a_pair_and_from_a_parent(source):
    test = {"name": "t", **source, "tweets": True, "pair_column": "other", "max_texts": 30}
    mlm, classify = (
        {"kind": "mlm", "train": source},
        {"kind": "classify", "train": source, "test": [test]},
    )
    for adaptations in (
        [{"objectives": [mlm, classify]}],
        [{"objectives": [mlm]}, {"objectives": [classify]}],
    ):
        assert min(numbers(divide(*adaptations).training["mlm"]["train"])) >= 30


def test_a_measured_text_is_withheld_on_either_side_of_a_pair(source):
    objective = {"kind": "classify", "train": source | {"pair_column": "other"}}
    own = divide({"objectives": [objective]}, measured=["SECOND  7"]).training["classify"]
    assert numbers(own["train"] + own["dev"]) == set(range(100)) - {7}


def test_dev_takes_whole_groups(source):
    own = divide(
        {"objectives": [{"kind": "mlm", "train": source | {"group_column": "who"}}]}
    ).training["mlm"]
    assert {n % 10 for n in numbers(own["dev"])}.isdisjoint(n % 10 for n in numbers(own["train"]))


def test_an_unseen_label_stops_the_run_before_training(source):
    test = {"name": "t", **source, "labels": {"a": "new"}, "max_texts": 4}
    with pytest.raises(InputError, match="the label 'new' of t"):
        divide({"objectives": [{"kind": "classify", "train": source, "test": [test]}]})


def test_a_new_test_or_a_default_written_out_does_not_change_the_training_job(source):
    objective = {"kind": "mlm", "train": source}
    changed = {"objectives": [objective | {"test": [{"name": "t", **source}]}], "steps": 300}
    [before], [after] = (plan(each).jobs(Adapt) for each in ({"objectives": [objective]}, changed))
    assert before.tracked() == after.tracked()


def test_a_selection_trains_as_a_subset_or_by_its_weights_without_the_tests(source):
    rows = [
        {"text": f"@bob said thing {n} & more", "source": "a:1", "label": "ab"[n % 2], "weight": n}
        for n in range(5, 40)
    ]
    for weighted in (False, True):
        own = {"train": {"selection": "s", "weighted": weighted}, "dev": source | {"max_texts": 12}}
        objective = {"kind": "classify", **own, "test": [{"name": "t", **source, "max_texts": 10}]}
        study = Study(
            study="s",
            models=[{"name": "m", "id": "x"}],
            selections=[{"name": "s", "pool": source, "like": source, "scorer": "classifier"}],
            adaptations=[{"name": "a", "base": "m", "objectives": [objective]}],
        )
        train = DataSplits(
            Plan(study).jobs(TrainingData)[0].data, Measured([]), {"s": rows}
        ).training["classify"]["train"]
        assert numbers(train) == set(range(12, 40))
        weights = sorted(example.get("weight", 1) for example in train)
        assert weights == pytest.approx([n / 25.5 if weighted else 1 for n in range(12, 40)])


def test_a_random_part_of_pairs_does_not_go_by_their_first_texts():
    pairs = [Text(f"premise {n // 10}", "a:1", None, "", f"hypothesis {n}") for n in range(1000)]
    assert (
        len({item.text.text for item in shuffled([SourcedExample(t, {}) for t in pairs], 0)[:50]})
        > 30
    )
