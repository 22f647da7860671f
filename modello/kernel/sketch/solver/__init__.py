"""The constraint solver."""
