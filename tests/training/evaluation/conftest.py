import pytest


@pytest.fixture
def exam(shop_exam):
    return shop_exam
