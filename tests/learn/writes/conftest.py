import pytest

from tests.support.tapes import Tape


@pytest.fixture
def tape(tmp_path):
    return Tape(tmp_path)
