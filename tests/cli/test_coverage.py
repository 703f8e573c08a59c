import pytest

from tests.support.commands import invoke, shop_calls, write_shop
from tests.support.har import entry, write_har


@pytest.fixture(autouse=True)
def own_cache(monkeypatch):
    monkeypatch.setenv("REAPIPE_CACHE", "cache")


def sources(report):
    return {tool["tool"]: tool["source"] for tool in report["tools"]}


def test_recording_what_the_hint_asks_for_closes_the_gap(tmp_path):
    write_har(tmp_path / "brief.har", *shop_calls()[:4])
    report = invoke("coverage", "brief.har", "--json", cwd=tmp_path).json
    assert sources(report) == {"get_items": "state", "get_items_by_id": "state", "post_items": "inferred"}
    (gap,) = report["writes"]["withheld"]
    assert f"Record next\n  post_items: {gap['hint']}" in invoke("coverage", "brief.har", cwd=tmp_path).stdout

    write_shop(tmp_path / "full.har")
    assert sources(invoke("coverage", "full.har", "--json", cwd=tmp_path).json)["post_items"] == "state"


def test_a_bundle_has_the_coverage_of_its_capture(tmp_path):
    write_shop(tmp_path / "shop.har")
    invoke("build", "shop.har", cwd=tmp_path)
    text = invoke("coverage", "build/shop", cwd=tmp_path).stdout
    assert text == invoke("coverage", "shop.har", cwd=tmp_path).stdout
    assert all(f"  {tool} " in text for tool in ("get_items", "get_items_by_id", "post_items"))


def test_captures_that_disagree_are_reported(tmp_path):
    write_shop(tmp_path / "monday.har")
    write_har(tmp_path / "friday.har", entry("GET", "http://127.0.0.1:8000/api/items/1", {"id": 1, "name": "quill"}))
    assert "Conflicts between captures\n" in invoke("coverage", "monday.har", "friday.har", cwd=tmp_path).stdout
    assert "\nconflict: " in invoke("build", "monday.har", "friday.har", cwd=tmp_path).stdout


def test_the_stages_describe_what_they_made(tmp_path):
    write_shop(tmp_path / "shop.har")
    assert "Kept 6 calls of 6." in invoke("inspect", "shop.har", cwd=tmp_path).stdout
    assert "/api/items/{id}" in invoke("manifest", "shop.har", cwd=tmp_path).stdout
    assert "2 rows in 1 table" in invoke("state", "shop.har", cwd=tmp_path).stdout
