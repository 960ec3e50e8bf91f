"""Probes on frozen layers, with their baselines, controls and scores."""
