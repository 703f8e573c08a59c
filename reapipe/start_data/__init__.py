"""Make a start state from the user's own data, and grow it.

`profiles` says what each table's rows look like. A folder is read by `files`, and `assembling` ties up its references
and fills its gaps; a state document is read by `documents`. `checking` holds either against the schema's
`constraints`. `growing` adds rows, `counters` sets the clock and the sequences after all of them, and `export` writes a
state in the forms that are read here.
"""

from reapipe.start_data.making import start_data

__all__ = ["start_data"]
