import pytest

from tests.support.har import write_har
from tests.support.serving import SHOP, served_from


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return served_from(tmp_path_factory.mktemp("shop"), *SHOP)


@pytest.fixture(scope="session")
def shop_har(tmp_path_factory):
    return write_har(tmp_path_factory.mktemp("shop") / "shop.har", *SHOP)
