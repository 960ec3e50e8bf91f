"""Whether the classifier still works."""
