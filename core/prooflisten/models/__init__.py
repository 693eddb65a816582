"""What all models share: their files, the device, threads and arithmetic."""
