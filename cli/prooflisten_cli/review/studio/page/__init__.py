"""The screens' bodies, scripts and styles."""
