"""One class per objective: a head on the shared body, its batches, its loss, its outcomes."""
