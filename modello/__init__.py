"""Modello."""
