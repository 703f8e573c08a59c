"""Text for the terminal that several commands, or doit, print."""
