"""Lists of a large table, at the cost of the page that is asked for.

`listing.py` finds a request's rows through indexes. `store.py` keeps each index in step with any state, for which
`lookups.py` knows the rows that a write elsewhere affects. `entries.py` is the sorted list that versions share.
"""
