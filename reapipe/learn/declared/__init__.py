"""The lines of a user's schema, held against one fit: what they fix, what they add, and what speaks against them."""
