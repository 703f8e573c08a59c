"""Rules: the user's own Python, which has the last word on what a copy answers. docs/rules.md is the manual.

`registry`, `calls` and `state` are what a rules file is written against. `applying` hands its rules to the engine.
"""
