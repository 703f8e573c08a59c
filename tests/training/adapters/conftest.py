import pytest


@pytest.fixture(scope="module", autouse=True)
def bytecode_is_kept():
    """uv installs no bytecode, and compiling a framework anew in each of its processes would take most of the time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield
