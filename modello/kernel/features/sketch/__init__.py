"""Commands that make sketches and datums."""
