"""Tables from standards, each with its source."""
