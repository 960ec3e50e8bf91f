"""What the tables say of one domain against its reference, for the sentences, page and JSON."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from layershift.config import pairs_of
from layershift.measures.counts import LEVEL, tests_counted
from layershift.measures.terms import distinct, telling_first
from layershift.report.evidence import Evidence
from layershift.report.wording import quoted
from layershift.verdicts.shift import ShiftVerdict, texts_differ

FACTORS = {"surface": "surface features", "terms": "terms", "topics": "topics"}
_TERMS_CONSIDERED = 30
_CHANGES = ["new", "gone", "grew", "shrank"]


@dataclass(frozen=True)
class Comparison:
    """Under one model. `count` is the number of tests that its p-values are corrected for."""

    evidence: Evidence
    model: str
    reference: str
    domain: str
    count: int

    def rows(self, table: str) -> pd.DataFrame:
        return self.evidence.of_pair(table, self.model, self.reference, self.domain)

    @property
    def title(self) -> str:
        return f"{self.domain} against {self.reference}"

    @property
    def names(self) -> tuple[str, str]:
        """Of the domain and the reference, for a sentence."""
        return quoted(self.domain), quoted(self.reference)

    @property
    def model_title(self) -> str:
        return self.evidence.called(self.model)

    @functools.cached_property
    def shift(self) -> Any:
        """A `ShiftVerdict`, or None without vectors."""
        return ShiftVerdict.of(self.rows("shift"))

    @functools.cached_property
    def summary(self) -> Any:
        """The row of `text_differences`, or None without texts."""
        return next(self.rows("text_differences").itertuples(), None)

    @property
    def fewest_texts(self) -> float:
        """Of the smaller side, where there is a shift."""
        return min(self.shift.n, self.shift.n_reference) if self.shift else math.inf

    @property
    def is_main(self) -> bool:
        """Each domain but the first has one: with the first, or with the previous one."""
        return self.evidence.study.pairs != "all" or self.reference == self.evidence.reference

    @property
    def has_shifted(self) -> bool:
        return bool(self.shift and self.shift.is_significant)

    @functools.cached_property
    def differs(self) -> bool:
        """In the model, or else beyond doubt in what the model may not see."""
        p_values = [self.summary.least_q_value, *self.surface["p_adjusted"]] if self.summary else []
        return texts_differ(self.shift, p_values, self.count)

    def terms(self, most: int, of_reference: bool = False) -> list[str]:
        rows = self.rows("terms")
        rows = rows[rows["score"] < 0][::-1] if of_reference else rows[rows["score"] > 0]
        counts = rows["reference_count" if of_reference else "count"]
        return distinct(zip(rows["term"], counts, strict=True), most)

    def telling_terms(self, most: int, of_reference: bool = False) -> list[str]:
        return telling_first(self.terms(_TERMS_CONSIDERED, of_reference))[:most]

    @functools.cached_property
    def topics(self) -> pd.DataFrame:
        """Those that changed, the new ones first, and the largest change first of each kind."""
        rows = self.rows("topics")
        rows = rows[rows["change"] != "same"]
        order = {
            "kind": rows["change"].map(_CHANGES.index),
            "size": -(rows["share"] - rows["reference_share"]).abs(),
        }
        return rows.loc[pd.DataFrame(order).sort_values(list(order)).index]

    @functools.cached_property
    def surface(self) -> pd.DataFrame:
        """The features that differ, the clearest first."""
        rows = self.rows("surface")
        rows = rows[rows["p_adjusted"] <= LEVEL]
        return rows.sort_values("separation", key=abs, ascending=False, kind="stable")

    @functools.cached_property
    def follows(self) -> pd.DataFrame:
        """[layers, factors]: each one's share of the shift, where the means lie clearly apart."""
        rows = self.rows("shift_by_layer").set_index("layer")[list(FACTORS)]
        return rows.dropna(how="all").dropna(how="all", axis=1)[: None if self.has_shifted else 0]

    @property
    def changed_factors(self) -> list[str]:
        """The kinds of feature of which at least one differs significantly."""
        terms = self.summary.terms if self.summary else 0
        counts = {"surface": len(self.surface), "terms": terms, "topics": len(self.topics)}
        return [factor for factor, count in counts.items() if count]

    @property
    def is_artefact(self) -> bool:
        return bool(self.differs and self.summary and self.summary.formatting_artefact)


def comparisons_of(evidence: Evidence, model: str | None = None) -> list[Comparison]:
    """By default under the model that the findings speak of. An earlier release made none."""
    is_explained = len(evidence.rows("shift")) or len(evidence.rows("text_differences"))
    pairs = pairs_of(evidence.domains, evidence.study.pairs) if is_explained else []
    model = model or evidence.trained_models[0]
    counted = zip(pairs, tests_counted(pairs, evidence.is_over_time), strict=True)
    return evidence.once(
        (Comparison, model), lambda: [Comparison(evidence, model, *p, n) for p, n in counted]
    )


def against(evidence: Evidence) -> str:
    """What each domain's main comparison is with."""
    return "the domain before" if evidence.study.pairs == "previous" else evidence.reference


def largest_first(found: list[Comparison]) -> list[Comparison]:
    """The significant ones lead, since a small domain may have a large shift by chance alone."""

    def rank(each: Comparison) -> tuple[bool, float]:
        if each.shift:
            return not each.has_shifted, -each.shift.value
        return not each.differs, -each.summary.terms

    return sorted(found, key=rank)


def assessed_first(found: list[Comparison]) -> list[Comparison]:
    """Of those that differ, assessed domains lead, then the newest periods, then the largest."""
    evidence = found[0].evidence if found else None
    assessed = [*assessed_domains(evidence), *reversed(evidence.periods)] if evidence else []

    def rank(each: Comparison) -> int:
        leads = each.differs and each.is_main and each.domain in assessed
        return assessed.index(each.domain) if leads else len(assessed)

    return sorted(largest_first(found), key=rank)


def assessed_domains(evidence: Evidence) -> list[str]:
    """Under the names that the study's domains have, in the order of their verdicts."""
    domains = []
    for assessment in evidence.study.active_assessments:
        named = {new.name: new.domain for new in assessment.new}
        domains += [named.get(name) or name for name in evidence.verdicts[assessment.name]]
    return domains


def ranking_note(found: list[Comparison]) -> Iterator[str]:
    """For a caption that speaks of the largest shifts."""
    if len({each.has_shifted for each in found}) > 1:
        yield "A significant shift counts as larger than any that is within noise."
