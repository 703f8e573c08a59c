import pytest

from reapipe.capture import read_capture
from tests.support.har import write_har


@pytest.fixture
def read(tmp_path):
    """Reads a HAR made of the given entries."""
    return lambda *entries, **options: read_capture(write_har(tmp_path / "capture.har", *entries), **options)
