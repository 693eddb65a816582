"""The models that score a block: MOS and the voice encoders."""
