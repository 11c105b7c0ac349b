"""What every other layer needs: errors, progress, limits, locations, threads, settings and plain wording."""
