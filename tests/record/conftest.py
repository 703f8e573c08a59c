import pytest

from tests.support.recording import notes_application


@pytest.fixture
def application():
    with notes_application() as server:
        yield server


@pytest.fixture
def har(tmp_path):
    return tmp_path / "notes.har"
