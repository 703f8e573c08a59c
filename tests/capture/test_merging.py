import hashlib

import pytest

from reapipe.capture import is_stand_in, merge, read_capture
from reapipe.refusal import Refusal
from tests.support.har import entry
from tests.support.paths import PIPELINES


def on(day, path, answer, **options):
    return entry("GET", path, answer, startedDateTime=f"2026-01-0{day}T00:00:00Z", **options)


def hook(number):
    return {"id": number, "secret": hashlib.sha256(bytes([number])).hexdigest()}


def test_sessions_are_ordered_by_time_and_renumbered(read):
    late = read(on(2, "/c", {}), on(2, "/socket", None, status=101))
    early = read(on(1, "/a", {}), on(3, "/b", {}))
    merged = merge([late, early])
    assert [(r.ordinal, r.session, r.request.path) for r in merged.records] == [
        (0, 0, "/a"),
        (1, 0, "/b"),
        (2, 1, "/c"),
    ]
    assert (merged.entries, merged.skipped, merged.origins) == (4, {"websocket": 1}, {"http://app.test": 4})
    assert "capture 2 of 2" in merged.warnings[0].message
    assert merge([early, late, early]) == merged


def test_one_capture_stays_as_it_is_and_none_is_refused(read):
    capture = read(on(1, "/a", {}))
    assert merge([capture]) == capture
    with pytest.raises(Refusal, match="no capture"):
        merge([])


def test_a_row_keeps_its_stand_in_and_another_row_gets_another(read):
    first = read(on(1, "/hooks", [hook(1), hook(2)]))
    second = read(on(2, "/hooks/3", hook(3)), on(2, "/hooks/2", hook(2)), on(2, "/hooks/1", hook(1)))
    merged = merge([first, second])
    (one, two), three, two_again, one_again = (record.response.body.value for record in merged.records)
    assert (one, two) == (one_again, two_again)
    assert merged.stand_ins == (one["secret"], two["secret"], three["secret"])
    assert is_stand_in(three["secret"])


def test_tokens_from_the_same_call_become_one(read):
    first = read(on(1, "/login", {"token": "a1" * 16}))
    second = read(on(2, "/hooks/1", hook(1)), on(2, "/login", {"token": "b2" * 16}), on(2, "/me?t=" + "b2" * 16, {}))
    login, _, again, use = merge([first, second]).records
    assert login.response.body.value == again.response.body.value == {"token": use.request.query[0][1]}


def test_members_of_two_real_sessions_keep_one_link_each():
    merged = merge(read_capture(PIPELINES / "ghost" / f"probe-{name}.har.gz") for name in ("tasks", "reads"))
    bodies = [record.response.body.value or {} for record in merged.records]
    links = {(member["uuid"], member["unsubscribe_url"][-64:]) for body in bodies for member in body.get("members", ())}
    assert len(links) == len(dict(links)) == len({key for _, key in links}) > 5
