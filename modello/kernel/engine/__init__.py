"""The worker process: evaluates logs, caches their geometry, and answers questions about it."""
