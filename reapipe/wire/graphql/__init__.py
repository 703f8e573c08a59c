"""GraphQL: how a document travels, its root fields as calls, and the cursors of Relay's connections."""
