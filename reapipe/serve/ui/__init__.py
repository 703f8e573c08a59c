"""`--ui`: the recorded web interface over the copy's API, at an origin of its own for each state."""
