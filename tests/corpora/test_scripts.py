"""Scripts that put no spaces between words, in made-up sentences."""

import random

import numpy as np
import pytest

import in_process
from layershift.corpora.records import Text
from layershift.disk import read_json, read_rows
from layershift.measures.separability import bag_of_words_a_distance
from layershift.segmentation import count_words
from layershift.selection.ranking import rank
from layershift.selection.scorers import scorers

# Two sets of words of each language. The Thai ones share most of their letters.
WORDS = {
    "chinese": (
        "花园 玫瑰 池塘 麻雀 安静 绿色 浇水 种植",
        "护士 剂量 病人 肿瘤 急性 测量 治疗 检查",
    ),
    "japanese": (
        "にわ バラ いけ すずめ しずかな みどり 植える",
        "ナース くすり 患者 しゅよう はかる なおす 検査",
    ),
    "thai": ("สวน กุหลาบ สระน้ำ นกกระจอก เงียบ สีเขียว ปลูก", "พยาบาล ยา คนไข้ เนื้องอก รักษา ตรวจ วัดไข้"),
}


def sentences(language, topic, count, words=(6, 12), seed=0):
    rng, known = random.Random(seed), WORDS[language][topic].split()
    return ["".join(rng.choices(known, k=rng.randrange(*words))) for _ in range(count)]


@pytest.mark.parametrize("language", WORDS)
def test_they_are_sampled_and_matched_in_length_under_the_defaults(tmp_path, write, language):
    lines = {"a": sentences(language, 0, 400, (6, 12)), "b": sentences(language, 0, 400, (9, 20))}
    domains = [{"name": k, "files": str(write(f"{k}.txt", "\n".join(v)))} for k, v in lines.items()]
    sample = {"size": 20, "splits": 2, "match_length": True}
    plan = in_process.plan_of(tmp_path, domains=domains, sample=sample)
    a, b = (
        np.mean([len(r["text"]) for r in read_rows(plan.results / n)])
        for n in in_process.sample(plan)
    )
    assert a == pytest.approx(b, rel=0.07)
    assert "too_short" not in read_json(plan.results / "samples/a.json")["dropped"]


@pytest.mark.parametrize("language", WORDS)
def test_words_alone_tell_topics_apart_and_not_one_topic_from_itself(language):
    first = sentences(language, 0, 100)
    other, same = (first + sentences(language, topic, 100, seed=1) for topic in (1, 0))
    assert bag_of_words_a_distance(other, 100, None, 0) > 1.9
    assert abs(bag_of_words_a_distance(same, 100, None, 0)) < 0.5


@pytest.mark.parametrize("scorer", ["perplexity", "moore_lewis", "classifier"])
@pytest.mark.parametrize("language", WORDS)
def test_the_ngram_scorers_find_a_topic(language, scorer):
    def texts(topic, count, seed):
        return [
            Text(text, "a:1", str(topic), text)
            for text in sentences(language, topic, count, seed=seed)
        ]

    chosen = scorers(0)[scorer]
    ranking = rank(
        lambda: texts(0, 150, 0) + texts(1, 50, 0), texts(1, 40, 1), chosen, chosen.read, 50, 0
    )
    assert np.mean([text.label == "1" for _, text in ranking.best]) > 0.95


@pytest.mark.parametrize(
    "text",
    ["ok then", "I ate 寿司 today", "我 喜欢 自然语言 处理", "안녕하세요 여러분", "привет мир"],
)
def test_spaced_text_has_the_words_that_its_spaces_give(text):
    assert count_words(text) == len(text.split())
