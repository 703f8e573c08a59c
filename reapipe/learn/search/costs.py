"""What each way of explaining a value costs. The cheapest explanation wins.

The scale is set by three marks. A part of the request costs 1, a column 1.5 and a constant 2, so anything under 2 is
believed even of a value that never varies, and anything over needs examples that a constant gets wrong.
"""

MISS = 6.0
"""Added for each example that an expression gets wrong."""
PARTLY_MISSED = 0.3
"""The least share of a miss that an object with a wrong member counts for."""
TIDIED = 0.3
"""The share of a miss that a written text counts for, if the application only tidied it."""

# What a search builds on

OLD_VALUE = 0.0
PAGE_FACT, LATER_FACT = 0.2, 0.01
"""A total, an offset or the like, and what each step down the list of those adds."""
ITEM = 0.8
REQUEST = 1.0
PATH = 0.1
"""Added for a path parameter, since a body that repeats it is the likelier origin."""
COLUMN = 1.5
NAMED_ROW = 1.6
"""A column of the last row that the request names. Each earlier row adds `RUNNER_UP`."""
RUNNER_UP = 0.05
"""Settles a tie against the later of two like candidates."""
SELDOM_SEEN = 0.2
"""Added for a column that the capture never shows of most rows."""
MEMBER, HOP, HOP_TO_MANY = 0.3, 0.4, 0.5
"""Added for a step into an object, along a reference, and along a list of references."""
AGGREGATE = 2.0
NARROWED, ARITHMETIC_TOTAL, EXTREME_CLOCK = 0.5, 0.8, 1.0
"""Added to an aggregate that takes only some rows, that adds up numbers, or that picks a clock."""

# How far away an operand may be for some uses

FOR_ITEMS, FOR_FORMER, FOR_LOOKUPS, FOR_CONDITIONS = 1.6, 1.7, 1.9, 2.5

# Constants and copies

CONSTANT = 2.0
UNLIKELY_CONSTANT = 4.0
"""One that looks made up, or that would wipe out a collection."""
FILLED = 0.3
ONE_TRIVIAL_MATCH, TRIVIAL_MATCHES = 2.5, 1.5
"""Added where all that matched was 0, a blank or a boolean."""
LONE_MATCH, LONE_NAMED_MATCH, LONE_PLAIN_MATCH = 1.6, 1.0, 0.7
"""Added where one value matched: a column, a like-named column of a write, or an unremarkable part of the request."""

# Respellings, added to the cost of what is respelt

CAST, SORTING, RECLOCKING, RESPELLING, MEASURE = 0.3, 0.5, 0.5, 0.7, 0.9
CLOCK_OFFSET = 1.0
CHANCE_MEASURE, CHANCE_BLANK = 1.5, 1.0
"""Added to a length, or a test for emptiness, that few examples support."""
EXPECTED_SLUG = -0.1
TOGGLE, RESPELT_OLD_VALUE = 1.0, 3.0

# Values that the application makes up

NOW, SERIAL, TOKEN, SHIFTED_NOW = 0.4, 1.4, 1.8, 2.5
GAPS, NUMBERING = 0.5, 0.5
"""Added to a serial number that skips, and to a text that is numbered when taken."""

# Numbers

ADJUSTMENT, COUNTER, STRIDE = 1.1, 1.6, 3.0
"""The old value changed by a sent number, by one, and by another constant."""
SCALING, RATE, OFFSET, CHANCE_OFFSET = 0.8, 1.5, 0.8, 2.5
OPERATION, CHANCE_OPERATION, ROUNDING = 1.0, 2.0, 0.1

# Edits of the old value

LIST_EDIT, MERGE, DEFAULTS, REMOVAL, REPLACEMENT = 0.3, 1.3, 1.45, 1.35, 1.8
KEYED_EDIT, MERGE_OPTION = -0.1, 0.1

# Structures and texts. Parts count only for what they cost beyond a constant.

EACH, TEMPLATE, STRUCTURE = 1.1, 1.2, 1.4
PER_PART, MOST_FOR_PARTS, MOST_FOR_PIECES = 0.05, 0.4, 0.7
FORGETTING, PICKING = 1.5, 1.0
"""Added to a fixed list that drops what was there, and to one that picks single items from another."""
ENCODING = 0.05
RESPELT_PIECE, NAMING_PIECE, LIKE_PIECE, CLOCK_PIECE, TOKEN_PIECE = 0.5, -0.2, -0.1, 2.0, 3.0
"""What settles which piece a template goes on with. A tenth of it counts towards the template."""

# Conditions

OPTIONAL, BRANCH = -0.1, 1.0
SENT_WORD, SENT_FLAG, HELD_WORD, PAST, HELD_FLAG, PRESENCE, EMPTINESS = 1.5, 2.0, 2.4, 2.4, 3.0, 3.5, 3.6
EXPECTED_CONDITION = 0.2
"""One that guards its own branch or is named like the value. A tenth of its usual cost is added."""
LONELY_BRANCH = 4.0
"""Added for a branch that one example takes."""
LOOKUP_ENTRY = 1.5

# What only a computed column builds on

REFERRERS, OWN_REFERENCE, NEWEST_REFERRER, NEWEST_OF_EACH, SOME_REFERRERS, NEWEST_CELL = 1.5, 1.55, 2.2, 2.5, 2.6, 3.0
LISTED_TOTAL, PRODUCT_TOTAL = 2.3, 2.6
"""A total over a list that the row holds, and over the products of two members of its items."""
DISTANT_TOTAL = 3.0
"""A count or a sum through two references."""
UNDELETED = 0.1
"""Added for leaving out the rows that are marked as deleted."""

# What a computed column may cost, as against storing its values

PER_SURPRISE, PER_TELLING_SURPRISE = 2.2, 4.0
"""Allowed for each value that is not the usual one, and for one that could hardly match by chance."""
TELLING_COLUMN, COUNTING_COLUMN = 2.0, 1.5
"""Allowed once for a column with a distinctive value, and for one that is named as a count."""

# What only a member that answers otherwise than its column builds on

CELL, EARLIER_CELL = 0.5, 0.6
