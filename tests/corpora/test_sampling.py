import random
import tracemalloc
from collections import Counter

import pytest

from layershift import InputError
from layershift.config import Sample, Source
from layershift.corpora.lengths import length_bin
from layershift.corpora.records import Text
from layershift.corpora.reservoir import RepeatCounter, Reservoir
from layershift.corpora.sampling import sample_domains
from layershift.corpora.texts import TextStream

LINES = [f"text number {n}" for n in range(2000)]


@pytest.fixture
def draw(write):
    def draw(lines, seed=0, name="a.txt", source=None, **settings):
        stream = TextStream(Source(files=[str(write(name, "\n".join(lines)))], **source or {}))
        return sample_domains({"d": stream}, Sample(**settings), seed)["d"]

    return draw


def texts(sample):
    return [[text.text for text in split] for split in sample.splits]


def test_splits_are_full_disjoint_and_without_duplicates(draw):
    splits = texts(draw(LINES + LINES, size=100, splits=4))
    assert [len(split) for split in splits] == [100] * 4
    assert len({text for split in splits for text in split}) == 400


def test_the_seed_decides_and_the_order_of_lines_does_not(draw):
    first = texts(draw(LINES, size=50, splits=2))
    assert texts(draw(random.Random(0).sample(LINES, len(LINES)), size=50, splits=2)) == first
    assert texts(draw(LINES, seed=1, size=50, splits=2)) != first


def test_more_splits_leave_the_earlier_ones(draw):
    assert texts(draw(LINES, size=50, splits=5))[:2] == texts(draw(LINES, size=50, splits=2))


def test_every_part_of_the_file_is_as_likely(draw):
    [split] = texts(draw(LINES, size=1000, splits=1))
    quarters = Counter(int(text.split()[-1]) // 500 for text in split)
    assert all(210 < count < 290 for count in quarters.values())


def test_all_that_is_dropped_is_counted(draw):
    sample = draw(
        ["hi there you", "", "hi  there you", "too short", "one more text"], size=2, splits=1
    )
    assert sample.pool.read == 5
    assert sample.pool.dropped == {"blank": 1, "duplicate": 1, "too_short": 1}
    assert {text.source[-7:] for text in sample.splits[0]} == {"a.txt:1", "a.txt:5"}


def test_too_few_texts_says_what_would_fit(draw):
    with pytest.raises(InputError, match=r"has 20 usable.*need 500.*sample.size to 4 or less"):
        draw(LINES[:20], size=100, splits=5)


def test_documents_stay_within_one_split(draw):
    rows = ["who,text", *(f"user{n % 80},{line}" for n, line in enumerate(LINES))]
    options = {"name": "a.csv", "source": {"group_column": "who"}, "size": 50, "by_group": True}
    sample = draw(rows, splits=4, **options)
    groups = [Counter(text.group for text in split) for split in sample.splits]
    assert sum(map(len, groups)) == len(set().union(*groups))
    assert all(max(counts.values()) <= 10 and counts.total() == 50 for counts in groups)
    assert texts(draw([rows[0], *rows[:0:-1]], splits=2, **options)) == texts(sample)[:2]
    with pytest.raises(InputError, match="Add documents"):
        draw(rows, splits=20, **options)


def test_matched_lengths_are_the_same_in_every_domain_and_split(write):
    def sampled(**ranges):
        rng, streams = random.Random(0), {}
        for name, lengths in ranges.items():
            lines = [f"t{n}" + " w" * rng.randrange(*lengths) for n in range(900)]
            streams[name] = TextStream(Source(files=[str(write(name, "\n".join(lines)))]))
        return sample_domains(streams, Sample(size=40, splits=3, match_length=True), 0).values()

    splits = [split for sample in sampled(a=(3, 15), b=(8, 40)) for split in texts(sample)]
    histograms = [Counter(map(length_bin, split)) for split in splits]
    assert all(histogram == histograms[0] and histogram.total() == 40 for histogram in histograms)
    with pytest.raises(InputError, match="overlap in only 0"):
        sampled(a=(3, 6), b=(20, 40))


def test_memory_does_not_grow_with_the_stream():
    def peak(count):
        reservoir, repeats, rng = Reservoir(100, 1), RepeatCounter(limit=500), random.Random(0)
        tracemalloc.start()
        for rank in (rng.getrandbits(64) for _ in range(count)):
            repeats.add(rank)
            if reservoir.wants(rank):
                reservoir.add(rank, rank, Text(str(rank), "a:1", None, ""))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(50_000) < 1.5 * peak(5_000)


def test_repeats_are_estimated_past_the_limit():
    rng, counter = random.Random(0), RepeatCounter(limit=4000)
    ranks = [rng.getrandbits(64) for _ in range(40_000)]
    for rank in ranks + ranks[:10_000]:
        counter.add(rank)
    assert not counter.is_exact
    assert counter.repeats == pytest.approx(10_000, rel=0.15)
