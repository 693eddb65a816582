"""Who reads which chapter."""
