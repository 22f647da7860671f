"""What `check` looks for: flaws, thin walls and overhangs."""
