"""Brings a log of an older format up to date. No other code knows what the older formats meant."""
