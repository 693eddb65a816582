"""Finding clicks, clipping, dropouts, noise and silences as a file streams by."""
