"""Decisions with their numbers. Sentences, charts, findings.json and exit codes only show them."""
