"""Commands that repeat earlier features."""
