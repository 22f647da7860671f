"""Many variants of one document, from a table of parameters."""
