"""One reader per text format. Each yields a `Record` or a `Skip` for everything it meets."""
