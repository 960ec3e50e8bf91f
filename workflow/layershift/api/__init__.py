"""The public functions that join several parts of the library."""
