"""Lasting names for entities, and the selectors that find them."""
