"""Whether to deploy the corrected model, in sentences and in a table."""

from collections.abc import Iterator

from layershift.report.assessment.rows import Tables
from layershift.report.evidence import Evidence, rows_with
from layershift.report.render.layout import Block, listing_of
from layershift.report.wording import IF_RANDOM, Finding, brief
from layershift.verdicts.classifier import Labelling
from layershift.verdicts.deployment import FEWEST_TESTED, Deployment, PairedTest, deployment_of

_DECISIONS = {
    Deployment.DEPLOY: "Deploy the new model",
    Deployment.NO_CLEAR_GAIN: "Keep the old model for now, since the new one is not clearly better",
    Deployment.WORSE: "Keep the old model, since the new one is worse",
    Deployment.FORGETS: "Keep the old model while texts like the original ones still occur",
}
_TESTS = {"new": "new texts", "old": "original texts"}


def deployment_findings(tables: Tables, name: str) -> Iterator[Finding]:
    if not len(rows := rows_with(tables["retrained"], assessment=name)):
        return
    verdict, first = deployment_of(rows), next(rows.itertuples())
    if verdict.decision == Deployment.UNTESTED:
        said = [
            "Keep the old model for now, since the new one cannot be tested without "
            f"{3 * FEWEST_TESTED} labels or more of a random sample of the new texts."
        ]
    else:
        said = [f"{_DECISIONS[verdict.decision]}: {_compared(verdict.new, 'new')}."]
    if verdict.old.texts:
        compared = _compared(verdict.old, "old")
        said.append(f"{compared[0].upper()}{compared[1:]}.")
    more = [f"It learnt from {first.trained_on:,} texts, with {first.labels:,} of your new labels."]
    if verdict.decision == Deployment.NO_CLEAR_GAIN:
        more.append("More labels would both train it better and test it more closely.")
    finding = brief("Should you deploy the corrected model?", said, _anchor(name), more)
    assumed = rows_with(tables["assessed"], assessment=name, label_sample=Labelling.ASSUMED_RANDOM)
    is_in_doubt = len(assumed) and verdict.decision == Deployment.DEPLOY
    yield finding.noting(IF_RANDOM if is_in_doubt else "")


def deployment_blocks(evidence: Evidence, name: str) -> Iterator[Block]:
    if len(rows := evidence.rows("retrained", assessment=name)):
        table = listing_of(
            "Both models on labelled texts that were held back from training.",
            (
                {
                    "Tested on": f"{row.texts:,} {_TESTS[row.dataset]}",
                    "Old model": f"{row.before:.1%}",
                    "New model": f"{row.after:.1%}",
                    "Errors fixed": f"{row.fixed:,}",
                    "Errors added": f"{row.broken:,}",
                }
                for row in rows[rows["texts"] > 0].itertuples()
            ),
        )
        yield Block(anchor=_anchor(name), listings=[table], is_key=True)


def _anchor(name: str) -> str:
    return f"deployment-{name}"


def _compared(test: PairedTest, dataset: str) -> str:
    return (
        f"on {test.texts:,.0f} held-back {_TESTS[dataset]}, the new model's accuracy is "
        f"{test.after:.0%} and the old one's {test.before:.0%}"
    )
