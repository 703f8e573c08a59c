"""Episodes, tasks and rewards for training and evaluating agents."""
