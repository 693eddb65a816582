"""The pack that tells a narrator what to read again, and the state of each pickup for programs."""
