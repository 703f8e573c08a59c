"""A small web framework: resources, the operations on them, and the ways an API puts those on the wire."""
