"""The typed config of a study. Every cluster job imports this, so it stays light."""

from layershift.study.adaptations import Adaptation, Objective, Regulariser, SelfTraining
from layershift.study.probes import Probe, SpanTask, Training
from layershift.study.section import MeasureName, Section
from layershift.study.selections import DEFAULT_SCORER, SCORERS, ScorerName, Selection
from layershift.study.sources import ReadOptions, Source, TrainingSource
from layershift.study.whole import DEFAULT_MEASURES, LARGEST_SPLIT, Model, Sample, Study

__all__ = [
    "DEFAULT_MEASURES",
    "DEFAULT_SCORER",
    "LARGEST_SPLIT",
    "SCORERS",
    "Adaptation",
    "MeasureName",
    "Model",
    "Objective",
    "Probe",
    "ReadOptions",
    "Regulariser",
    "Sample",
    "ScorerName",
    "Section",
    "Selection",
    "SelfTraining",
    "Source",
    "SpanTask",
    "Study",
    "Training",
    "TrainingSource",
]
