"""Scores of predictions, which assessments, adaptations and probes all share."""
