"""Other programs' files: one module per format."""
