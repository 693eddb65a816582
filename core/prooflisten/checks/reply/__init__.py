"""Judging a narrator's reply: each attempt at a pickup, where it lies, and whether it would pass in its chapter."""
