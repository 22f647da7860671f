"""What a sketch can draw: each kind of entity, with its input and its curves."""
