"""Which reading of a passage the reviewer chose."""
