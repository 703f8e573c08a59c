"""Tests that need something installed."""

import os

import pytest


def need(thing, reason):
    """Return `thing` if it is there. Otherwise skip the test, or fail it in CI, which installs everything."""
    if not thing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return thing
