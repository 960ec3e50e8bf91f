"""Getting text: the catalogue, one reader per format, tweet normalisation and sampling."""
