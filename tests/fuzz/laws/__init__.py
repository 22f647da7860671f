"""Random histories of every command, held to laws that need no known answer. Each law has its own module."""
