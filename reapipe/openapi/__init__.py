"""OpenAPI in both directions: what an application's document adds to a manifest, and the copy's own document."""
