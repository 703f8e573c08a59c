"""Make a HAR: from a browser scenario, from a browser that a person drives, or through a proxy."""
