"""The sketch editor. Solving and checking are the kernel's."""
