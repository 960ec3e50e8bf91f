"""One reader per format of annotated sentences."""
