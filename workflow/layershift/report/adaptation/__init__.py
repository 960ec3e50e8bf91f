"""Adapted models."""
