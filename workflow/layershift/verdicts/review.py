"""Whether predictions can be accepted without review."""

from enum import StrEnum


class Review(StrEnum):
    """Only the first promises anything."""

    THRESHOLD = "threshold"
    NO_LABELS = "no labels"  # or too few to go by, or no random sample
    MORE_LABELS = "more labels"
    OUT_OF_REACH = "out of reach"
