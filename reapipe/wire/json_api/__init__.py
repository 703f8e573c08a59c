"""JSON:API, as jsonapi.org specifies it."""
