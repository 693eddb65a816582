"""Calls to the webhook."""
