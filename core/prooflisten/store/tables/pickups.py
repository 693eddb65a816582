"""What the narrator was asked to record again, and what came back."""
