"""Manuscripts: reading them, their words, and the ways in which those may be said."""
