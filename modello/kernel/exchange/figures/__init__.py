"""From the figures that the DXF and SVG readers find to a sketch's curves."""
