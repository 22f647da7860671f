"""Reads a built model: measures, findings, requirements, and what drives what."""
