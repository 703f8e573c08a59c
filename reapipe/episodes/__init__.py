"""A loaded environment and the episodes played in it: their state, log, snapshots, task and score."""
