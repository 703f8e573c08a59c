"""Learn which rows a list shows, in what order, and how it is paged."""
