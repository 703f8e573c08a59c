"""Seeded applications that reapipe has never seen, recorded and probed. Run `python -m tests.synthetic --help`."""
