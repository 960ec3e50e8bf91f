"""The result of `assess`, and the steps that can follow it."""

import os
import tempfile
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import torch

from layershift.adaptation import retraining
from layershift.api import labelling
from layershift.api.as_a_study import Classifier, evidence_of
from layershift.api.results import Results
from layershift.assessment import new_labels
from layershift.assessment.domain_results import DomainResults, Options
from layershift.assessment.new_labels import Entry, Labels, Texts
from layershift.assessment.ranking import rankings
from layershift.assessment.results import AssessedDomains
from layershift.assessment.sheets.writing import write_sheets
from layershift.assessment.tables import RANKING, RETRAINED
from layershift.assessment.training_set import training_set
from layershift.config import TO_LABEL
from layershift.config.assessments import Decisions
from layershift.config.files import validate
from layershift.encoding.devices import must_fit
from layershift.errors import InputError, suggest
from layershift.registry.tasks import only_for_one_label
from layershift.report.assessment.findings import assessment_findings
from layershift.report.assessment.ranking import ranking_findings
from layershift.report.evidence import Evidence
from layershift.report.findings import without_repeats
from layershift.report.shift.difference_findings import change_findings
from layershift.report.shift.findings import shift_findings
from layershift.report.timeline.findings import newest_findings
from layershift.report.warnings import warnings
from layershift.stages.explain import Explain
from layershift.verdicts.classifier import classifier_verdicts
from layershift.verdicts.deployment import deployment_of

_OF_CLASSES = {"predicted", "corrected", "label", "risen_class"}
_HOW_TO_LABEL = "To check, fill in the labels of `to_label()` and pass it to `with_labels`."


class Assessed(NamedTuple):
    """What no new label changes. `originals` are the labels as the user gave them, by name.

    `context` holds the study that this would be, with its texts' checks and shift.
    """

    classifiers: Mapping[str, Classifier]
    texts: Texts
    originals: Mapping[str, Hashable]
    context: Evidence

    @property
    def results(self) -> DomainResults[Any]:
        """Those of the first classifier. All have the same texts and rows."""
        return next(iter(self.classifiers.values())).results


def with_decisions(
    options: Options, target: float | None, classes: Iterable[Any] | None
) -> Options:
    """What is None stays as it is."""
    names = [classes] if isinstance(classes, str) else [*(() if classes is None else classes)]
    given = {"target_accuracy": target, "new_classes": list(map(labelling.name_of, names))}
    checked = validate(Decisions, given, "the arguments")
    return options._replace(
        target_accuracy=checked.target_accuracy or options.target_accuracy,
        new_classes=[*options.new_classes, *checked.new_classes],
    )


class Assessment:
    """`tables` holds the DataFrames of an assessment, such as estimates, and those of the shift.

    `findings` says in sentences what they show. `verdicts` has for each new domain its `loss`, such
    as "probably does worse", with the scores `before` and `now`. `save` writes the report. After
    `train`, `deployment` has the `decision` and the tests on the `new` and the `old` texts.

    Of several classifiers, the tables have all and a `ranking`, and `verdicts` are the best one's.
    `assessment[name]` is the assessment of one of them.
    """

    def __init__(
        self,
        assessed: Assessed,
        labels: Labels,
        gone: Sequence[Entry],
        options: Options,
        retrained: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        classifiers = {
            name: own._replace(results=own.results.with_classes_of(labels, options))
            for name, own in assessed.classifiers.items()
        }
        self._assessed = assessed = assessed._replace(classifiers=classifiers)
        self._labels, self._gone, self._options = labels, gone, options
        rivals, context = {n: c.results for n, c in assessed.classifiers.items()}, assessed.context
        self._domains = {name: own.with_labels(labels, options) for name, own in rivals.items()}
        parts = [
            own.tables_of(self._domains[name], options.target_accuracy, gone)
            for name, own in rivals.items()
        ]
        tables = {name: _joined([part[name] for part in parts]) for name in parts[0]}
        tables[RETRAINED.name] = RETRAINED.frame(retrained)
        if len(rivals) > 1:
            opinions = {name: own.opinions(self._domains[name]) for name, own in rivals.items()}
            tables[RANKING.name] = RANKING.frame(
                rankings(opinions, list(assessed.texts), assessed.results.task)
            )
        evidence = replace(context, tables={**context.tables, **tables})
        own = {
            n: [*assessment_findings(tables, n, _HOW_TO_LABEL, evidence.verdicts[n])]
            for n in rivals
        }
        self._folded = [
            f for n in rivals if n not in evidence.leading for f in own[n] if not f.is_warning
        ]
        self.findings = without_repeats(
            [
                *warnings(evidence),
                *newest_findings(evidence),
                *ranking_findings(evidence),
                *(finding for of_one in own.values() for finding in of_one),
                *shift_findings(evidence),
                *change_findings(evidence),
            ]
        )
        compared = {table.name: context.tables[table.name] for table in Explain.tables}
        self._report = Results(evidence, self.findings, tables | compared)
        self.tables = self._report.tables
        self.verdicts = classifier_verdicts(tables, evidence.leading[0])
        self.deployment = deployment_of(tables[RETRAINED.name]) if retrained else None
        originals = labelling.with_further(assessed.originals, tables["class_shares"]["label"])
        # Labels that were numbers are numbers again.
        for table in self.tables.values() if assessed.results.task == "single_label" else ():
            for column in _OF_CLASSES & set(table.select_dtypes("str")):
                table[column] = [originals.get(n, n or None) for n in table[column]]

    def to_label(self, count: int = TO_LABEL, seed: int = 0) -> pd.DataFrame:
        """A random `count` of each domain's texts that have no label yet, drawn by `seed`.

        Fill in the column `label` from the top, and pass the frame to `with_labels`.
        """
        return new_labels.TO_LABEL.frame(self._to_label(count, seed)).astype({"label": object})

    def save_sheets(
        self, folder: str | os.PathLike[str], count: int = TO_LABEL, seed: int = 0
    ) -> list[Path]:
        """Write `to_label` as a CSV file, as a workbook, and for doccano and Label Studio.

        It gives the paths of these four. A file that was edited is never overwritten.
        """
        results = self._assessed.results
        choices = results.choices(self._domains[results.name], self._options)
        rows = self._to_label(count, seed)
        return write_sheets(Path(folder).expanduser(), rows, choices, results.task)

    def with_labels(
        self,
        labels: labelling.NewLabels,
        *,
        target_accuracy: float | None = None,
        new_classes: Iterable[Any] | None = None,
    ) -> "Assessment":
        """With labels of some new texts, and without running the model again.

        `labels` is what `to_label` gave, filled in, or the path of a sheet or of a labelling tool's
        export. Or it has for a domain one entry per text, with None where there is no label. The
        other arguments are those of `assess`, and stay as they were unless they are given.
        The result has no `deployment` until a model is trained on its labels.
        """
        options = with_decisions(self._options, target_accuracy, new_classes)
        assessed, classes = self._assessed, [*self._assessed.results.classes, *options.new_classes]
        how = assessed.context.slices[""], classes, assessed.results.task
        joined, gone = labelling.joined(assessed.texts, self._labels, labels, *how)
        return Assessment(assessed, joined, list(dict.fromkeys([*self._gone, *gone])), options)

    def train(
        self, folder: str | os.PathLike[str] = "models/corrected", seed: int = 0
    ) -> "Assessment":
        """Train a corrected Hugging Face model into a new `folder`, and test it.

        It gives this assessment with the verdict on that model, as `deployment` and as a finding.
        """
        assessed, path = self._assessed, Path(folder).expanduser()
        [classifier, *others] = assessed.classifiers.values()
        results, device = classifier.results, classifier.device
        if others:
            raise InputError(f"Choose a classifier to train, as in [{results.name!r}].train().")
        if not isinstance(results, AssessedDomains):
            raise InputError(only_for_one_label("`train`", results.task))
        if path.exists() and (path.is_file() or any(path.iterdir())):
            raise InputError(f"{path} is already there. Name a new folder for the model.")
        data = training_set(results, self._domains[results.name], seed)
        with torch.random.fork_rng([]), must_fit("The training", device):
            model = retraining.untrained(classifier.base, data["train"], seed)
            path.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path) as scratch:
                retraining.fit(model, device, Path(scratch, "checkpoint.pt"))
            model.save(path)
            keys = {"assessment": results.name, "model": str(folder)}
            rows = [keys | row for row in retraining.paired_tests(model, data)]
        return Assessment(assessed, self._labels, self._gone, self._options, rows)

    def save(self, path: str | os.PathLike[str] = "report.html") -> Path:
        """Write the report to `path`, as one HTML file that needs no network."""
        return self._report.save(path)

    @property
    def charts(self) -> list[str]:
        """The names that `chart` takes."""
        return self._report.charts

    def chart(self, name: str) -> Any:
        """One of the report's charts, as an Altair chart that holds its data."""
        return self._report.chart(name)

    def __getitem__(self, key: object) -> "Assessment":
        classifiers, periods = self._assessed.classifiers, self._assessed.context.slices[""]
        if (name := str(key)) not in classifiers:
            raise InputError(f"There is no classifier {name!r}. {suggest(name, classifiers)}")
        context = evidence_of([classifiers[name]], list(periods))
        assessed = self._assessed._replace(classifiers={name: classifiers[name]}, context=context)
        return Assessment(assessed, self._labels, self._gone, self._options)

    def __repr__(self) -> str:
        shown = (finding for finding in self.findings if finding not in self._folded)
        return "\n".join(f"{f.question}\n  {f.answer} {f.detail}".rstrip() for f in shown)

    def _to_label(self, count: int, seed: int) -> list[dict[str, Any]]:
        # By the seed, the labels that come back are known to be a random sample.
        self._options, assessed = self._options._replace(seed=seed), self._assessed
        rows = assessed.results.rows
        return list(new_labels.to_label(assessed.texts, rows, self._labels, count, seed))


def _joined(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """An empty part would turn counts into floats."""
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
