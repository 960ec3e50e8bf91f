"""The typed config of a study. Every cluster job imports this, so it stays light."""

from layershift.config.adaptations import Adaptation, Lora, Objective, Regulariser, SelfTraining
from layershift.config.assessments import (
    ENOUGH_COVER,
    FEWEST_PER_CLASS,
    TO_LABEL,
    UNNAMED,
    Assessment,
)
from layershift.config.probes import Probe, SpanTask, Training
from layershift.config.section import MeasureName, Section, added_later
from layershift.config.selections import DEFAULT_SCORER, SCORERS, ScorerName, Selection
from layershift.config.sources import Domain, Period, ReadOptions, Source, SplitBy, TrainingSource
from layershift.config.study import (
    DEFAULT_MEASURES,
    LARGEST_SPLIT,
    MIN_SIZE,
    MIN_SPLITS,
    MOST_EXPLAINED,
    EncoderOptions,
    Model,
    Pairs,
    Sample,
    Study,
    fitting_sample,
    pairs_of,
)

__all__ = [
    "DEFAULT_MEASURES",
    "DEFAULT_SCORER",
    "ENOUGH_COVER",
    "FEWEST_PER_CLASS",
    "LARGEST_SPLIT",
    "MIN_SIZE",
    "MIN_SPLITS",
    "MOST_EXPLAINED",
    "SCORERS",
    "TO_LABEL",
    "UNNAMED",
    "Adaptation",
    "Assessment",
    "Domain",
    "EncoderOptions",
    "Lora",
    "MeasureName",
    "Model",
    "Objective",
    "Pairs",
    "Period",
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
    "SplitBy",
    "Study",
    "Training",
    "TrainingSource",
    "added_later",
    "fitting_sample",
    "pairs_of",
]
