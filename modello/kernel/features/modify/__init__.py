"""Commands that change a body that is there."""
