"""Causes of a loss that are planted in simulated texts, and labels that people chose."""

import dataclasses

import numpy as np
import pytest

from simulated import domain, said, tables_of

COUNT = 1000
IS_MEMBER = np.arange(COUNT) % 50 < 11


def texts(side, has_word):
    return [
        f"{('red', 'green', 'blue')[n % 3]} {'membership' if has else 'ticket'} {side}{n}"
        for n, has in enumerate(has_word)
    ]


def with_scores(side, rows, scores):
    """The head gives these rows other scores, while the layers still show their classes."""
    predictions, labels = side
    changed = np.where(rows[:, None], scores, predictions.scores)
    return dataclasses.replace(predictions, scores=changed), labels


def assessed(new, labels=None, old=None, old_words=(False,) * COUNT):
    old = old or domain(COUNT, has_head=True)
    return tables_of(old, new, labels, {"old": texts("a", old_words), "new": texts("b", IS_MEMBER)})


@pytest.fixture(scope="module")
def new():
    return domain(COUNT, seed=1, has_head=True)


@pytest.mark.parametrize("has_labels", [False, True])
def test_a_word_that_misleads_the_classifier_is_named_with_its_share(new, has_labels):
    tables = assessed(with_scores(new, IS_MEMBER, [6, 0]), new[1] if has_labels else None)
    cause = tables["losses"].query("kind == 'term'").iloc[0]
    assert cause["name"] == "membership" and cause["share"] == 0.22
    # The estimate gives the head some credit, so only labels show how low the accuracy is.
    assert 0.43 < cause["accuracy"] < (0.57 if has_labels else cause["other_accuracy"] - 0.1)
    assert cause["share_of_loss"] > 0.8
    verb = "is" if has_labels else "seems to be"
    assert f"Most of the loss {verb} in the 22% of texts that mention “membership”" in said(tables)


def test_labels_show_a_cause_that_the_model_cannot_see(new):
    labels = np.where(IS_MEMBER, 1 - new[1], new[1])
    assert assessed(new)["losses"].empty
    assert "membership" in set(assessed(new, labels)["losses"]["name"])


@pytest.mark.parametrize("has_labels", [False, True])
def test_a_new_word_that_does_no_harm_is_not_named(new, has_labels):
    tables = assessed(new, new[1] if has_labels else None)
    assert tables["losses"].empty and "hurt" not in said(tables)


def test_a_loss_that_is_everywhere_has_no_cause(new):
    tables = assessed(
        new, np.where(np.random.default_rng(0).random(COUNT) < 0.25, 1 - new[1], new[1])
    )
    assert "It does worse" in said(tables) and tables["losses"].empty


def test_texts_that_were_always_hard_are_not_the_cause(new):
    old, new = (with_scores(s, IS_MEMBER, [6, 0]) for s in (domain(COUNT, has_head=True), new))
    is_flipped = ~IS_MEMBER & (np.random.default_rng(0).random(COUNT) < 0.2)
    tables = assessed(new, np.where(is_flipped, 1 - new[1], new[1]), old, IS_MEMBER)
    assert "It does worse" in said(tables)
    assert not tables["losses"]["name"].str.contains("membership").any()


@pytest.mark.parametrize(
    ("favoured", "kind"),
    [("none", "assumed random"), ("one class", "not random"), ("one topic", "not random")],
)
def test_labels_in_the_export_are_tested_for_being_a_random_sample(new, favoured, kind):
    predictions, labels = new
    features = predictions.features.copy()
    features[:, IS_MEMBER, -4:] += 1  # in directions that say nothing of the class
    odds = 1 + 4 * {"none": 0 * labels, "one class": labels, "one topic": IS_MEMBER}[favoured]
    is_labelled = np.random.default_rng(0).random(COUNT) < 0.2 * odds / odds.mean()
    changed = dataclasses.replace(predictions, features=features), labels
    tables = assessed(changed, np.where(is_labelled, labels, -1))
    [row] = tables["assessed"].itertuples()
    assert (row.label_sample, row.basis == "measured") == (kind, favoured == "none")
    assert ("are taken for a random sample" in said(tables)) == (favoured == "none")
