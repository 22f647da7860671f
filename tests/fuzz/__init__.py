"""Random logs, run on a real server and judged against a mesh model that shares no code with Modello."""
