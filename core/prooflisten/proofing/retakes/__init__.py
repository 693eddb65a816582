"""Finding the abandoned attempts in a raw recording."""
