"""What every layer uses: errors, limits, tolerances, points and placements, mesh arrays, paging."""
