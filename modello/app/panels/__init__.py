"""The lists beside the view."""
