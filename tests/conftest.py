"""What every test shares."""

import getpass
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.exams"]

SETTINGS = {
    *("ENVIRONMENT_NAME", "MCP_HOST", "MCP_PORT", "REAPIPE_ALL_ARGUMENTS"),
    *("REAPIPE_ADMIN_TOKEN", "REAPIPE_ALLOW_RULES", "REAPIPE_CACHE", "REAPIPE_DEBUG", "REAPIPE_LOG_LEVEL"),
}
COMPILED_RULES = Path(tempfile.gettempdir()) / f"reapipe-tests-rules-{getpass.getuser()}"
"""Compiling them takes seconds, so every run and every worker shares them."""

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every command that a test starts and then interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def isolated_user(tmp_path_factory):
    """Keep the tests, and the commands that they start, away from the user's cache and settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in SETTINGS:
            patch.delenv(name, raising=False)
        patch.setenv("KF_RULE_CACHE_DIR", str(COMPILED_RULES))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("user-cache")))
        yield
