"""The data that every stage shares: exchanges, tools and the learned program."""
