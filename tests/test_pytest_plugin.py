"""The fixtures, as another project's test suite uses them."""

import os
import subprocess
import sys
import tomllib

from tests.support.har import write_har
from tests.support.paths import ROOT
from tests.support.serving import SHOP

SUITE = """
import asyncio

import httpx
import pytest

@pytest.mark.parametrize("name", ["nib", "cap"])
def test_each_test_has_one_fresh_episode(name, reapipe_episode, reapipe_transport, reapipe_url):
    with httpx.Client(transport=reapipe_transport, base_url="https://shop.example") as client:
        assert client.post("/api/items", json={"name": name}).status_code == 201
        assert client.head("/api/items").content == b""
        assert client.delete("/api/items/1").status_code == 204
    with httpx.Client(base_url=reapipe_url, trust_env=False) as client:
        assert [item["name"] for item in client.get("/api/items").json()] == ["ink", name]
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_items"}}
        assert name in client.post("/mcp", json=call).text
    assert [change.kind for change in reapipe_episode.diff()] == ["deleted", "created"]

def test_an_async_client(reapipe_transport):
    async def read():
        async with httpx.AsyncClient(transport=reapipe_transport) as client:
            return await client.get("http://anywhere.example/api/items/2?")
    assert asyncio.run(read()).json()["name"] == "ink"

@pytest.mark.reapipe("shop.har")
class TestMarks:
    @pytest.mark.reapipe(seed=5)
    def test_a_seed(self, reapipe_episode):
        assert reapipe_episode.seed == 5 and len(reapipe_episode.call("get_items").body) > 2

@pytest.mark.reapipe(strict=True)
def test_strictly(reapipe_url):
    with httpx.Client(base_url=reapipe_url, trust_env=False) as client:
        assert client.post("/api/items", json={"name": "nib"}).status_code == 201
        assert client.post("/api/items", json={"name": "cap", "colour": "red"}).json()["error"] == "doubted"

@pytest.mark.reapipe("absent.har")
def test_an_absent_source(reapipe_episode): ...

@pytest.mark.reapipe(sede=5)
def test_a_misspelt_mark(reapipe_episode): ...

@pytest.mark.reapipe("")
def test_no_source(reapipe_episode): ...
"""


def test_a_suite_gets_fresh_episodes_and_clear_errors(tmp_path):
    write_har(tmp_path / "shop.har", *SHOP)
    (tmp_path / "pytest.ini").write_text("[pytest]\nreapipe_source = shop.har\nfilterwarnings = error\n")
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "test_shop.py").write_text(SUITE)
    (plugin,) = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]["pytest11"].values()
    command = [sys.executable, "-m", "pytest", "-p", plugin, "--strict-markers"]
    variables = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    output = subprocess.run(command, cwd=tmp_path / "tests", env=variables, capture_output=True, text=True).stdout
    assert "5 passed, 3 errors" in output, output
    assert "absent.har" in output and "takes a source and a seed" in output and "set reapipe_source" in output
    assert "Refusal" not in output
