"""Questions about finished solids: distances, sections, inertia, walls, overhangs and flaws. Nothing is changed."""
