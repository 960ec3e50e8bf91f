"""Running a model: loading, batching, the fast and general paths, pooling, word alignment."""
