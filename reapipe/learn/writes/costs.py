"""What it costs a write to take a value from each source. Of two that fit, the cheaper wins; a sent member costs 1."""

ITEM_ROW = 0.65
"""The row that an item of a batch names."""
NAMED_ROW = 0.7
"""A row that the request names, or that the call has just made."""
UNCHECKED_KEY = 0.75
"""The same, or else the key as it was sent."""
DERIVED_KEY = 0.8
"""The parent that a path implies, or the member of an item that its parent names as the key."""
SENT_PART = 0.9
"""An item of a batch, a member of one, or the last segment of a path."""
NEW_COLUMN = 1.45
"""Another column of the row being written."""
HELD_COLUMN = 1.55
"""A column of the row as it was, or of another row that the call made."""
FLIPPED = 1.65
"""The opposite of a flag as it was."""
SETTING = 1.7
END_POSITION = 2.1
SIBLING_COUNT = 2.2
FIXED_ANCESTOR = 3.1
"""The outermost row of a deep path, when every call names the same one."""
