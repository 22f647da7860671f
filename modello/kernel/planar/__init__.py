"""Curves in a plane, and the loops and regions that they bound. None of it needs OpenCascade."""
