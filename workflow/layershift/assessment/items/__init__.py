"""Classifiers that say several things of a text: multi-label heads, and taggers."""
