"""Files that are on their way from a browser."""
