"""Hearing speech: the recognisers, the second opinion, and the slot that lets one of them run on a host."""
