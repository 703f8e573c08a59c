"""What every test shares."""

import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated_user(tmp_path_factory):
    """Keep the tests, and the commands that they start, away from the user's cache and settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name in ("MCP_HOST", "MCP_PORT", "ENVIRONMENT_NAME", "REAPIPE_CACHE"):
                patch.delenv(name)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("user-cache")))
        yield
