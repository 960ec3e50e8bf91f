"""Selections and their scorers."""
