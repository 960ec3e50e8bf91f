"""Predictions that a service or an LLM has logged: answers in words, and perhaps their scores."""
