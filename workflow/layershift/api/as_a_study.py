"""An assessment in Python, as the study that would give the same report."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd
import torch

from layershift import config
from layershift.adaptation.retraining import Base
from layershift.api import checking
from layershift.assessment.comparing import Embedded, ShiftSettings, compare
from layershift.assessment.domain_results import DomainResults
from layershift.assessment.new_labels import Texts
from layershift.config import FEWEST_NEW, UNNAMED, Model, Study, TrainingSource
from layershift.config.assessments import NewSource
from layershift.corpora.reading import Slice
from layershift.encoding.encoder import Encoder
from layershift.report.evidence import Evidence
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.tables import all_tables


class Classifier(NamedTuple):
    """What is kept of an assessed classifier. That is not the weights, which may be large."""

    results: DomainResults[Any]
    model: Model
    base: Base
    device: torch.device
    tokenizer: Any

    @classmethod
    def of(cls, results: DomainResults[Any], encoder: Encoder, has_head: bool) -> Self:
        name = (
            Path(encoder.model).name or "model"
            if results.name == UNNAMED or results.labelled.log
            else results.name
        )
        asked = encoder.max_length if encoder.max_length != encoder.pretrained.limit else None
        model = Model.model_construct(name=name, id=encoder.model, max_length=asked)
        prefix = encoder.prefix if has_head else ""
        base = Base(encoder.model, encoder.revision, encoder.max_length, prefix)
        return cls(results, model, base, encoder.device, encoder.tokenizer)


def periods_of(keys: Iterable[Any], domains: Texts) -> list[Slice]:
    """In their order, if all keys are periods of a day or more. Each is taken to be finished."""
    if not all(
        isinstance(key, pd.Period) and key.start_time.date() != (key + 1).start_time.date()
        for key in keys
    ):
        return []
    periods = []
    for key in sorted(keys, key=lambda each: each.start_time):
        count, end = len(domains[name := str(key)]), str(key.end_time.date())
        size = count if count >= FEWEST_NEW else 0
        periods.append(Slice(name, name, count, size, str(key.start_time.date()), end, end))
    return periods


def evidence_of(classifiers: Sequence[Classifier], periods: list[Slice]) -> Evidence:
    """The study that would assess these texts, with their checks and shift by the first model."""
    first = classifiers[0]
    labelled, new, name = first.results.labelled, first.results.new, first.model.name
    sources = [NewSource.model_construct(name=domain) for domain in new]
    source = TrainingSource.model_construct()
    assessments = [
        config.Assessment.model_construct(
            name=each.results.name,
            model=each.model.name,
            labelled=source,
            new=sources,
            task=each.results.task,
        )
        for each in classifiers
    ]
    models = list({each.model.name: each.model for each in classifiers}.values())
    study = Study.model_construct(study="assessment", models=models, assessments=assessments)
    sets = [("labelled", labelled.texts), *((domain, own.texts) for domain, own in new.items())]
    rows = (
        {"use": "assessment", "name": first.results.name, "dataset": dataset, "model": name} | row
        for dataset, texts in sets
        for row in checking.checked(texts, range(len(texts)), None, first.tokenizer, False)
    )
    tables = {each.name: each.frame() for each in all_tables().values()}
    tables[DATA_CHECKS.name] = DATA_CHECKS.frame(rows)
    compared = compare(
        Embedded(labelled.texts, labelled.predictions.features),
        {domain: Embedded(own.texts, own.predictions.features) for domain, own in new.items()},
        ShiftSettings(study.sample, study.pairs, study.seed, True, is_over_time=bool(periods)),
        first.tokenizer,
    )
    for table, found in compared.items():
        keys = {"model": name} if "model" in all_tables()[table].columns else {}
        tables[table] = all_tables()[table].frame(keys | row for row in found)
    revisions = {each.model.name: str(each.base.revision) for each in classifiers}
    return Evidence(study, tables, revisions=revisions, slices={"": periods})
