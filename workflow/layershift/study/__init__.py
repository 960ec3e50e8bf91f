"""The typed config of a study. Every cluster job imports this, so it stays light."""

from layershift.study.adaptations import Adaptation, Objective, Regulariser, TrainingSource
from layershift.study.probes import Probe, SpanTask, Training
from layershift.study.section import MeasureName, Section
from layershift.study.sources import ReadOptions, Source
from layershift.study.whole import DEFAULT_MEASURES, Model, Sample, Study

__all__ = [
    "DEFAULT_MEASURES",
    "Adaptation",
    "MeasureName",
    "Model",
    "Objective",
    "Probe",
    "ReadOptions",
    "Regulariser",
    "Sample",
    "Section",
    "Source",
    "SpanTask",
    "Study",
    "Training",
    "TrainingSource",
]
