"""What `serve` runs: its own batches, and single checks."""
