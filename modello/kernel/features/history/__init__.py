"""Commands on the log itself: edits, parameters, requirements and notes."""
