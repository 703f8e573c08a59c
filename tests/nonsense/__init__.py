"""Recordings in nonsense, to show what reapipe owes to names. Run `python -m tests.nonsense --help`."""
