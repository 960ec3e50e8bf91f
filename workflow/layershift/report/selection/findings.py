"""In sentences: what each selection chose, and which scorer is best."""

from collections.abc import Iterator

from layershift.report import anchors, wording
from layershift.report.evidence import Evidence
from layershift.report.selection.scores import BY_ORIGIN, chance, origin_shares, precisions
from layershift.report.wording import Finding, brief, quoted


def selection_findings(evidence: Evidence) -> Iterator[Finding]:
    if evidence.study.compare_scorers:
        yield brief("Which scorer finds a domain in a mixed pool?", _best(evidence), "recovery")
    for selection in evidence.study.active_selections:
        rows = evidence.rows("selection_origins", selection=selection.name)
        counts = f"{rows['selected'].sum():,} of {rows['pool'].sum():,} texts"
        sentences = [f"It selected {counts}, with the {wording.SCORERS[selection.scorer]} scorer."]
        for column, shares in origin_shares(evidence, selection):
            pool, selected = shares.iloc[0]
            sentences.append(
                f"Of these, {selected:.0%} {BY_ORIGIN[column]} {quoted(shares.index[0])}, "
                f"against {pool:.0%} of the pool."
            )
        question = f"Which texts did the selection {quoted(selection.name)} choose?"
        yield brief(question, sentences, anchors.selection(selection.name))


def _best(evidence: Evidence) -> Iterator[str]:
    means = precisions(evidence).mean(axis=1)
    scorer, reads = means.index[0]
    yield (
        f"On this sample, none beats the {scorer} scorer{f' at {reads}' if reads else ''}: its "
        f"mean precision is {means.iloc[0]:.0%}, and chance gives {chance(evidence):.0%}."
    )
    if reads:
        on_words = means.xs("", level="reads")
        yield f"Without a model, the {on_words.index[0]} scorer reaches {on_words.iloc[0]:.0%}."
