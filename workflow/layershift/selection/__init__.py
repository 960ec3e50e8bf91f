"""Ranking a pool of texts by how much each is like a target domain."""
