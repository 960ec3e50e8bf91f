"""How well a classifier does on unlabelled text, where it errs, and what the right labels are."""
