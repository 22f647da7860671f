"""Everything but the front ends: documents, commands, geometry and the worker that joins them."""
