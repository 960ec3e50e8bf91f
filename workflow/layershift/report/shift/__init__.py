"""How far the text has shifted, and in what way."""
