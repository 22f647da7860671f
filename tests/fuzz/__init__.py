"""Random logs on a real server, judged by a mesh model that shares no code with Modello, or by laws."""
