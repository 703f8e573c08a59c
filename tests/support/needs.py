"""Tests that need something installed, or more time than the default suite has."""

import os

import pytest


def need(thing, reason):
    """Return `thing` if it is there. Otherwise skip the test, or fail it in CI, which installs everything."""
    if not thing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return thing


def by_default(applications, *quick):
    """Parameters for a slow test. The default suite runs it on `quick`, and the integration suite on the rest."""
    return [name if name in quick else pytest.param(name, marks=pytest.mark.integration) for name in applications]
