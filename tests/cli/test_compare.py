import json
import subprocess
import sys

import pytest

from tests.support.har import entry, write_har

ITEMS = entry("GET", "/api/items", [{"id": 1, "name": "pen"}, {"id": 2, "name": "ink"}])


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    write_har(folder / "shop.har", ITEMS, entry("GET", "/api/items/1", {"id": 1, "name": "pen"}))
    write_har(folder / "same.har", ITEMS)
    write_har(folder / "other.har", entry("GET", "/api/items/1", {"id": 1, "name": "\x1b[31mcap\u202e"}))
    (folder / "broken.har").write_text("{")

    def run(*arguments):
        command = [sys.executable, "-c", "from reapipe.cli import main; main()", "compare", "shop.har", *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=120)

    return run


def test_a_person_is_shown_the_table_and_both_values(compare):
    done = compare("--probe", "same.har", "--probe", "other.har", "--at-least", "50")
    assert done.returncode == 0, done.stderr
    assert ["all", "2", "50.0%", "50.0%", "0", "50.0%", "100.0%"] in [line.split() for line in done.stdout.splitlines()]
    assert 'value /name: application "\\u001b[31mcap\\u202e", environment "pen"' in done.stdout
    assert "other.har #0  GET /api/items/1  (get_items_by_id)  [sure]\n" in done.stdout
    assert "    cell        items[1].name\n" in done.stdout


def test_a_missed_floor_fails_and_still_gives_the_report(compare):
    done = compare("--probe", "same.har", "other.har", "--at-least", "51", "--json")
    assert (done.returncode, json.loads(done.stdout)["score"]["agreed"]) == (1, 1)
    assert "Agreement is 50.00%, below 51%." in done.stderr


@pytest.mark.parametrize(("arguments", "words"), [((), "--probe"), (("--probe", "broken.har"), "broken.har")])
def test_a_missing_or_broken_probe_is_named(compare, arguments, words):
    done = compare(*arguments)
    assert done.returncode != 0
    assert words in done.stderr
    assert "Traceback" not in done.stderr
