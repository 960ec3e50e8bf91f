"""What is wrong with the texts and labels of an assessment."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from layershift.config import ENOUGH_COVER, FEWEST_PER_CLASS, UNNAMED
from layershift.report import anchors
from layershift.report.assessment.rows import (
    Tables,
    further_of,
    has_one_label,
    headline_of,
    is_probe,
)
from layershift.report.evidence import rows_with
from layershift.report.wording import Finding, first_few, listing, quoted, share
from layershift.verdicts.classifier import NO_CLASS, SetAside

_TOO_GOOD, _FEWEST_TO_SAY_SO = 0.99, 100
_POOR_F1 = 0.25
_LONGEST_ANSWER = 40  # characters
_SET_ASIDE = {
    SetAside.UNSURE: (
        "say that the class cannot be told",
        "The measured scores are of the texts whose class can be told.",
    ),
    SetAside.SEVERAL: (
        "name a class and something else, or people disagree on a text",
        "Give each of those texts one label.",
    ),
    SetAside.GONE: (
        "are for texts that are no longer among the new ones",
        "They count again if the texts come back unchanged, with their ids.",
    ),
}

Problem = tuple[str, str]  # a title and a text


def assessment_warnings(tables: Tables, name: str, domains: Sequence[Any]) -> Iterator[Finding]:
    """`domains` are the assessment's rows of `assessed`."""
    yield from _accuracy(tables, name, domains[0])
    # Rivals have the same labels, so the best of them warns of the classes for all.
    ranks = rows_with(tables["ranking"], assessment=name)["rank"] if "ranking" in tables else ()
    is_behind = min(ranks, default=1) > 1
    of_classes = [*_rare_classes(tables, name, domains[0]), *_further_classes(tables, name)]
    problems = [
        *(() if is_behind else of_classes),
        *_set_aside(tables, name, domains[0]),
        *_unmatched(tables, name, domains),
        *_conflicts(name, domains[0]),
    ]
    problems += _unscored(name, domains)
    problems += _once(domains, _reference_rows)
    problems += _once(domains, functools.partial(_partial_labels, tables, name))
    for title, text in problems:
        yield Finding(f"Warning: {title}", text, anchors.assessment(name), is_warning=True)


def _once(domains: Sequence[Any], check: Callable[[Any], Iterator[Problem]]) -> list[Problem]:
    """The problem of the first domain that has it, with the names of the others."""
    found = [(row.domain, problem) for row in domains for problem in check(row)]
    others = (
        f" The same goes for {_some([domain for domain, _ in found[1:]])}." if found[1:] else ""
    )
    return [(title, text + others) for _, (title, text) in found[:1]]


def _accuracy(tables: Tables, name: str, row: Any) -> Iterator[Finding]:
    metric, title = headline_of(tables, name)
    keys = {"assessment": name, "estimator": "no_change", "metric": metric}
    accuracy = rows_with(tables["estimates"], **keys)["value"].iloc[0]
    shares = rows_with(tables["class_shares"], assessment=name, domain=row.domain)
    by_chance = shares["labelled"] @ shares["labelled_predicted"] if metric == "accuracy" else 0
    margin = 2 * (by_chance * (1 - by_chance) / row.labelled_texts) ** 0.5
    is_head, anchor = not is_probe(row.classifier), anchors.assessment(name)
    if metric == "f1" and accuracy < _POOR_F1:
        yield Finding(
            f"Warning: {called(name)} does poorly on the labelled texts.",
            f"Its F1 there is {accuracy:.0%}, so the estimates rest on few right predictions. "
            "Check that the labels mean what the model's classes mean.",
            anchor,
            is_warning=True,
        )
    elif accuracy < by_chance + margin:
        yield Finding(
            f"Warning: {called(name)} is not clearly better than chance on the labelled texts.",
            f"Its accuracy there is {accuracy:.0%}, and chance would give {by_chance:.0%}. The "
            "estimates then say little. Check that the labels mean what the model's classes mean."
            if is_head
            else f"The probe's accuracy there is {accuracy:.0%}, and chance would give "
            f"{by_chance:.0%}. The estimates then say little. Check the labels, or give more.",
            anchor,
            is_warning=True,
        )
    elif is_head and accuracy >= _TOO_GOOD and row.labelled_texts >= _FEWEST_TO_SAY_SO:
        yield Finding(
            f"Warning: {called(name)} is almost never wrong on the labelled texts.",
            f"Its {title} there is {accuracy:.1%}. If the model was trained on these texts, the "
            "estimates are too high. Give labelled texts that it has not seen.",
            anchor,
            is_warning=True,
        )


def _rare_classes(tables: Tables, name: str, row: Any) -> Iterator[Problem]:
    shares = rows_with(tables["class_shares"], assessment=name).query("predicted > 0")
    shares = shares[shares["label"] != NO_CLASS]
    rare = shares[(shares["labelled"] * row.labelled_texts).round() < FEWEST_PER_CLASS]
    if len(rare) and has_one_label(row):
        few = f"are fewer than {FEWEST_PER_CLASS} labelled texts"
        yield (
            f"{called(name)} has too few labelled texts of a class.",
            f"The model predicts {_some(rare['label'].unique().tolist())}, of which there "
            f"{few if rare['labelled'].any() else 'is no labelled text'}. Those predictions are "
            "neither checked nor corrected.",
        )


def _further_classes(tables: Tables, name: str) -> Iterator[Problem]:
    shares = rows_with(tables["class_shares"], assessment=name)
    if found := further_of(shares)["label"].unique().tolist():
        verb = "count" if found[1:] else "counts"
        yield (
            f"{called(name)} lacks a class.",
            f"Your new labels include {_some(found)}, which {verb} as an error each time.",
        )


def _set_aside(tables: Tables, name: str, row: Any) -> Iterator[Problem]:
    for reason, rows in rows_with(tables["set_aside"], assessment=name).groupby("reason"):
        what, outcome = _SET_ASIDE[SetAside(reason)]
        outcome += _advice_on_none(row) if reason == SetAside.UNSURE else ""
        count = "One answer is" if len(rows) == 1 else f"{len(rows):,} answers are"
        places = first_few(list(rows["source"]), 3)
        yield f"some of your labels {what}.", f"{count} set aside ({places}). {outcome}"


def _unmatched(tables: Tables, name: str, domains: Sequence[Any]) -> Iterator[Problem]:
    if not len(rows := rows_with(tables["unmatched"], assessment=name)):
        return
    old, new = (rows["texts"][(rows["domain"] == "") == is_old].sum() for is_old in (True, False))
    counts = rows.groupby("answer")["texts"].sum().sort_values(ascending=False, kind="stable")
    answers = [" ".join(answer.split())[:_LONGEST_ANSWER] for answer in counts.index if answer]
    examples = f", with answers such as {listing(map(quoted, answers[:3]))}" if answers else ""
    yield (
        f"some answers of {called(name)} match no class.",
        f"That is so for {old:,} of the {domains[0].labelled_texts:,} labelled texts and {new:,} "
        f"of the {sum(row.texts for row in domains):,} new ones"
        f"{examples}. They count as errors, as an empty answer does, and the table `unmatched` "
        "lists them. If one is a class, declare it "
        "with --new-class or `new_classes`.",
    )


def _conflicts(name: str, row: Any) -> Iterator[Problem]:
    if row.conflicts > 0:
        texts = "One text has" if row.conflicts == 1 else f"{row.conflicts:,} texts have"
        yield (
            f"the labelled texts of {called(name)} contradict each other.",
            f"{texts} more than one label, such as {row.first_conflict}. One of those always "
            "counts as an error, which lowers the accuracy and the estimates. Keep one of them.",
        )


def _unscored(name: str, domains: Sequence[Any]) -> Iterator[Problem]:
    by_types = defaultdict(list)
    for row in (each for each in domains if each.unscored):
        by_types[first_few(list(map(quoted, row.unscored.splitlines())), 8)].append(row.domain)
    if by_types:
        cases = (
            f"On {_some(own)}, the scores leave out {types}. " for types, own in by_types.items()
        )
        yield (
            f"some types of entity are not scored for {called(name)}.",
            f"{''.join(cases)}A type counts only if the model has it, and the labelled texts and "
            "any labelled new corpus annotate it. If one has another name there, rename it under "
            "`labels`.",
        )


def _reference_rows(row: Any) -> Iterator[Problem]:
    if row.reference_rows > 0:
        outcome = (
            f"They are left out, and the other {row.texts:,} are assessed."
            if row.left_out
            else "Too few would be left without them, so the result says nothing about new texts."
        )
        yield (
            f"{quoted(row.domain)} repeats the labelled texts.",
            f"{row.reference_rows:,} of its rows are among the labelled texts. {outcome}",
        )


def _partial_labels(tables: Tables, name: str, row: Any) -> Iterator[Problem]:
    if row.labels_cover < ENOUGH_COVER:
        metric, title = headline_of(tables, name)
        keys = {"domain": row.domain, "estimator": "measured", "metric": metric}
        accuracy = rows_with(tables["estimates"], assessment=name, **keys)["value"].iloc[0]
        yield (
            f"the labels of {quoted(row.domain)} are not a random sample of its texts.",
            f"They stand for only about {share(row.labels_cover)} of the texts, as when rows are "
            f"picked, skipped or added later. The {title} on that part is {accuracy:.0%}, which "
            "says nothing about the rest. To measure it all, label the next texts on offer."
            + _advice_on_none(row),
        )


def _advice_on_none(row: Any) -> str:
    """In the other tasks, every text has a label and every word a tag."""
    if row.task not in ("entities", "multi_label"):
        return ""
    return " An empty cell is a skipped text. For a text that has nothing to mark, write none."


def _some(labels: list[str]) -> str:
    return first_few(list(map(quoted, labels)), 3)


def called(name: str) -> str:
    return "the classifier" if name == UNNAMED else f"the classifier {quoted(name)}"
