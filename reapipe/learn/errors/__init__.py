"""Learn when a call fails, and in what words."""
