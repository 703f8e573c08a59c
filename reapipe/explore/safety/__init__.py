"""Which calls may be made, and which rows are ours."""
