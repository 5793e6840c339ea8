"""Growing clumps, searching for them, and choosing a rule."""
