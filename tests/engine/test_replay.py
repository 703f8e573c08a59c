"""Which recording answers a call."""

from urllib.parse import parse_qsl

import pytest

from reapipe.engine.replay import Recordings
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.model.routing import Match, path_values
from reapipe.model.tools import Parameter, Tool


def request(target, sent=None, headers=()):
    path, _, query = target.partition("?")
    return Request("POST", path, tuple(parse_qsl(query)), Body() if sent is None else Body("json", sent), headers)


def answer(recorded, asked, *, same_path=False, responses=None):
    """The answer to `asked` from recordings of `recorded`, which are numbered from zero."""
    recorded = [request(line) if isinstance(line, str) else line for line in recorded]
    asked = request(asked) if isinstance(asked, str) else asked
    records = [Record(n, "", line, (responses or {}).get(n, Response(200))) for n, line in enumerate(recorded)]
    segments = (Parameter("owner", ""), Parameter("name", ""))
    tool = Tool("tool", "POST", segments, tuple(range(len(records))), ignored=("_",))
    match = Match(tool, path_values(tool, asked.path))
    return Recordings([tool], records).find(match, asked, same_path=same_path)


@pytest.mark.parametrize(
    ("recorded", "asked", "record", "exact"),
    [
        (["/a/x", "/a/y"], "/a/y", 1, True),
        (["/b/x", "/a/x"], "/a/z", 1, False),
        (["/b/x", "/c/y"], "/a/z", 0, False),
        (["/a/x", "/a/caf%C3%A9"], "/a/caf%c3%a9", 1, True),
        (["/a/y?q=1", "/a/x"], "/a/x?q=1", 1, False),
        (["/a/x?p=1", "/a/x?p=1&q=2"], "/a/x?q=2&p=1", 1, True),
        (["/a/x?p=1&q=2", "/a/x"], "/a/x", 1, True),
        (["/a/x?p=a&q=b&r=c", "/a/x?p=a&q=b"], "/a/x?p=a", 1, False),
        (["/a/x?t=1&t=2", "/a/x?t=2&t=1"], "/a/x?t=2&t=1", 1, True),
        (["/a/x?q=a&_=111", "/a/x?q=b&_=999"], "/a/x?q=b&_=111", 1, True),
        (["/a/x?id=6", "/a/x?id=5&limit=9"], "/a/x?id=5", 1, False),
        (["/a/x?page=1", "/a/x?page=9", "/a/x?page=5"], "/a/x?page=6", 2, False),
        (["/a/x?q=nan", "/a/x?q=2026-99-99"], "/a/x?q=1e999", 0, False),
    ],
)
def test_the_nearest_request_line_answers(recorded, asked, record, exact):
    found = answer(recorded, asked)
    assert (found.record, found.exact) == (record, exact)


@pytest.mark.parametrize(
    "spell", [lambda hour: 1_800_000_000_000 + hour * 3_600_000, lambda hour: f"2027-01-15T{hour:02}:00:00Z"]
)
def test_a_moving_time_range_picks_the_nearest_window(spell):
    windows = [(0, 12), (7, 13), (12, 18)]
    lines = ["/a/x", *(f"/a/x?from={spell(start)}&to={spell(end)}" for start, end in windows)]
    assert answer(lines, f"/a/x?from={spell(6)}&to={spell(12)}").record == 2
    bodies = [request("/a/x", {"range": {"from": spell(start), "to": spell(end)}}) for start, end in windows]
    assert answer(bodies, request("/a/x", {"range": {"from": spell(11), "to": spell(17)}})).record == 2


def test_bodies_tell_calls_apart_whatever_the_order_of_members():
    sent = [{"q": "pen", "all": 1}, {"q": "ink", "all": 1}, {"q": "ink", "all": True}]
    recorded = [request("/a/x", body) for body in sent]
    found = answer(recorded, request("/a/x", {"all": True, "q": "ink"}))
    assert (found.record, found.exact) == (2, True)
    found = answer(recorded, request("/a/x", {"q": "ink"}))
    assert (found.record, found.exact) == (1, False)


def test_headers_tell_calls_apart():
    recorded = [request("/a/x", headers=(("if-match", tag),)) for tag in "ab"]
    assert answer(recorded, recorded[1]).record == 1


def test_a_request_whose_body_was_lost_is_never_an_exact_match():
    assert not answer([Request("POST", "/a/x", body=Body("unknown"))], "/a/x").exact


def test_of_equal_requests_the_earliest_sound_answer_wins():
    responses = {0: Response(503), 1: Response(200, body=Body("unknown")), 2: Response(404)}
    assert answer(["/a/x"] * 4, "/a/x", responses=responses).record == 2
    assert answer(["/a/x"], "/a/x", responses=responses).response.status == 503


def test_another_call_s_success_is_nearer_than_its_error():
    assert answer(["/a/gone", "/a/x"], "/a/y", responses={0: Response(404)}).record == 1


def test_same_path_keeps_one_row_from_answering_for_another():
    assert answer(["/a/x?q=1"], "/a/y?q=1", same_path=True) is None
    assert answer(["/a/x?q=1", "/a/y"], "/a/y?q=1", same_path=True).record == 1
