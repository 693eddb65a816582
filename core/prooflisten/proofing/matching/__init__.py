"""Matching audio files to one manuscript of a whole book."""
