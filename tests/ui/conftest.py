import pytest

from tests.applications.conftest import browser  # noqa: F401
from tests.support.commands import contents, invoke
from tests.support.har import write_har


@pytest.fixture
def build(tmp_path):
    """Build a bundle with its interface from some entries. Gives the report, and the bundle's files by path."""

    def built(*entries, options=("--ui",)):
        write_har(tmp_path / "shop.har", *entries)
        report = invoke(
            "build", "shop.har", "--json", "--name", "shop", "--cache", "cache", *options, cwd=tmp_path
        ).json
        return report, contents(report["directory"])

    return built
