"""One module per rule: read the inputs, call the library, write the outputs."""
