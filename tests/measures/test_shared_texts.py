"""Sources of different sizes that repeat the same texts."""

import dataclasses
import functools
import random
from collections import Counter

import numpy as np
import pytest

import in_process
import tiny
from layershift.corpora.reservoir import CopyCounter
from layershift.disk import read_rows
from layershift.hashing import text_key
from layershift.measures.domain import DomainData
from layershift.measures.explanation import explain


@functools.cache
def vector(text):
    return np.random.default_rng(text_key(text)).normal(size=8) + 3 * text.startswith("thank")


def lines(count, rng, repeated=0.15, templates=range(60)):
    """Templates resemble each other, and nothing else."""
    return [
        f"thank you for order {rng.choice(templates) + 100}"
        if rng.random() < repeated
        else " ".join(rng.choices(tiny.WORDS, k=8))
        for _ in range(count)
    ]


@pytest.fixture
def compared(tmp_path, write):
    def compared(a, b, with_copies=True):
        files = {
            name: str(write(f"{name}.txt", "\n".join(t))) for name, t in dict(a=a, b=b).items()
        }
        domains = [{"name": name, "files": [path]} for name, path in files.items()]
        plan = in_process.plan_of(tmp_path, domains=domains, sample={"size": 100})
        data = {}
        for name, path in zip("ab", in_process.sample(plan), strict=True):
            texts = [row["text"] for row in read_rows(plan.results / path)]
            data[name] = DomainData(np.array([[*map(vector, texts)]]), texts=texts)
            if with_copies:
                copies = np.load(plan.results / f"samples/{name}.npy")
                data[name] = dataclasses.replace(data[name], copies=copies)
        return explain(data, [("a", "b")], 0)

    return compared


@pytest.mark.parametrize("seed", range(3))
def test_a_small_and_a_large_file_of_one_source_do_not_differ(compared, seed):
    rng = random.Random(seed)
    small, large = lines(600, rng), lines(9000, rng)
    assert compared(small, large, with_copies=False)["shift"][0]["p_value"] < 0.01
    for found in (compared(small, large), compared(large, small)):
        assert found["shift"][0]["p_value"] > 0.01 and not found["terms"]


def test_templates_that_only_one_file_has_are_still_a_shift(compared):
    rng = random.Random(0)
    a, b = lines(9000, rng, repeated=0), lines(600, rng)
    found = compared(a, b)
    assert found["shift"] == compared(a, b, with_copies=False)["shift"]
    assert found["shift"][0]["p_value"] < 0.01 and "thank" in {r["term"] for r in found["terms"]}


def test_a_file_against_itself_is_two_random_halves(compared):
    texts = lines(500, random.Random(0), repeated=0)
    [shift] = compared(texts, texts)["shift"]
    assert shift["n"] + shift["n_reference"] == 500 and 200 < shift["n"] < 300


def test_the_counter_forgets_the_rarest_texts_first():
    counter = CopyCounter(limit=100)
    for n in range(5000):
        counter.add("", n if n % 10 else -1)
    counts = Counter(counter.by_slice[""])
    assert len(counts) <= 100 and counts.most_common(1) == [(-1, 500)]
