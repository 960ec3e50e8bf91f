"""How it has gone from period to period."""
