import pytest

from tests.support.episodes import corpus


@pytest.fixture
def gitea():
    return corpus("gitea")


@pytest.fixture
def folder(tmp_path):
    """Writes files, given as `issues_csv="…"`, into a folder of start data."""

    def write(**files):
        (data := tmp_path / "data").mkdir(exist_ok=True)
        for name, content in files.items():
            encoded = content if isinstance(content, bytes) else content.encode()
            (data / ".".join(name.rsplit("_", 1))).write_bytes(encoded)
        return data

    return write
