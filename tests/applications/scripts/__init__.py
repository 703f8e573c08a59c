"""The calls behind the recordings. Each module has a capture, and four probes that start from the same state.

A module names its `APPLICATION`. Its capture is `capture(api)`, which makes HTTP calls, or `browse(page, url)`, which
clicks in Chromium. Its probes are `reads(api)`, `writes(api)`, `errors(api)` and `tasks(api)`: they use the capture's
routes and parameters on other rows, with other values and in another order.

The captures in pipelines/ are thorough: they list first, try each parameter with two values, make each write twice and
read it back, and meet each error once. Those in tests/applications/recordings are what a casual user would record.

A module that tests/applications/live.py runs has more. `casual(api)` is the least of captures: it lists first, sends
each of the probes' parameters once, makes each write once and makes no mistake. `all_rows(api)` gives every row as
{table: {key: row}} and changes nothing. `CLOCKS` and `COUNTERS` name the members that may move in a row that nobody
edited. A module with no other capture is recorded with its casual one.
"""
