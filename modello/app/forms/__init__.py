"""Forms, generated from the commands' schemas."""
