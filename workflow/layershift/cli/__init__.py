"""The `layershift` command."""
