"""What a Ray worker is sent."""

import pytest

from reapipe.training.evaluation.packing import pack, unpack
from tests.support.doubts import ADD, loaded


@pytest.mark.parametrize("strict", [False, True])
def test_a_worker_is_as_strict_as_the_driver(strict):
    result = unpack(pack(loaded(strict=strict))).start().call(*ADD)
    assert result.doubts and result.is_error == strict
