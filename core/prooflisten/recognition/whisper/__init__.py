"""Whisper: its files, the two libraries that run it, and the way from its tokens to timed words."""
