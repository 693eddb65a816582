"""Checks: pure functions from evidence to measurements and defects. Each built-in one is a file in `builtin`."""
