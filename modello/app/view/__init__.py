"""The 3D view: camera, drawing and picking."""
