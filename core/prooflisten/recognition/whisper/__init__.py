"""The default engine: Whisper in torch, which checks the manuscript as a draft."""
