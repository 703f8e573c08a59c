"""Answer calls from a model and a state. No I/O."""
