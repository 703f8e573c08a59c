"""The calls behind the example recordings. Each module has a `capture`, and probes that start from the same state.

A capture lists first, tries each parameter with two values, makes each write twice and reads it back, and meets each
error once. A probe uses the same routes and parameters on other rows, with other values and in another order.
"""
