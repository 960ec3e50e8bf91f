"""From tables to claims, findings, charts and the page."""
