"""Follows a model back to the inputs that shaped it, and forward to what depends on them."""
