"""Open documents, their journal and files, and the client of the worker."""
