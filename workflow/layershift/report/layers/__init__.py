"""The layer-by-layer measures."""
