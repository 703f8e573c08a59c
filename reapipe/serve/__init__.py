"""MCP, the card, the data plane, the application's own routes and the episode protocol: thin shells over episodes."""
