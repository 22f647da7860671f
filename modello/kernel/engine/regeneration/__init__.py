"""Builds a log into a model: the evaluator, its cache, and the context that a feature is built in."""
