"""Pure functions on arrays: divergences, their significance, clustering and projection."""
