from functools import partial

import pytest

from tests.support.lists import Copy


@pytest.fixture
def copy_of(tmp_path):
    return partial(Copy, tmp_path)
