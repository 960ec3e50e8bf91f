"""One class per objective: a head on the shared backbone, its batches, its loss, its outcomes."""
