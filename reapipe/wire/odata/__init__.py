"""OData, versions 2 and 4, in JSON."""
