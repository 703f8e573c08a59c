import json
import resource
from pathlib import Path

import pytest

from reapipe.record.journal import Journal
from tests.support.recording import entries


def refuse(*_):
    raise OSError


@pytest.mark.parametrize("hard_links", [True, False])
def test_the_file_is_whole_after_every_entry(har, monkeypatch, hard_links):
    if not hard_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    journal = Journal(har)
    for number in range(5):
        assert entries(har) == list(range(number))
        journal.append(number)
    journal.rewrite(lambda entry: -entry)
    journal.append(5)
    journal.append(6)
    assert entries(har) == [0, -1, -2, -3, -4, 5, 6]


def test_what_a_killed_recorder_left_does_not_leak_into_the_next(har):
    killed = Journal(har)
    killed.append("old")
    killed.append("older")
    journal = Journal(har)
    assert json.loads(har.read_bytes())["log"]["entries"] == ["old", "older"]
    journal.append("new")
    journal.append("newer")
    journal.close()
    assert entries(har) == ["new", "newer"]
    assert list(har.parent.iterdir()) == [har]


def test_an_entry_that_found_no_room_does_not_spoil_the_file_when_there_is_room_again(har):
    journal, limits = Journal(har), resource.getrlimit(resource.RLIMIT_FSIZE)
    journal.append("first")
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            journal.append("long" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    journal.append("second")
    assert entries(har) == ["first", "second"]
    journal.append("third")
    assert entries(har) == ["first", "second", "third"]
