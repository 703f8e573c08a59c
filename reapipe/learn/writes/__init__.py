"""Learn what a write does."""
