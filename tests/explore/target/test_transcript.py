import pytest

from reapipe.capture import merge, read_capture
from reapipe.model.exchange import USER, Body, Request
from reapipe.pipeline.sources import resolve
from reapipe.refusal import Refusal
from reapipe.wire import Wire
from tests.support.commands import invoke
from tests.support.har import ORIGIN, entry
from tests.support.live_target import CREATE, LIST, Reply
from tests.support.recording import calls


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def merged(target):
    return merge(map(read_capture, (target.har(), target.source)))


def test_records_are_those_that_inspection_reads_from_the_file(app, connect, tmp_path):
    app.script = [Reply(200, [{"id": 1}], {"X-Total": "1"}), Reply(201, {"id": 4}), Reply(404, "No such thing")]
    target = connect(out=tmp_path / "out.har")
    form = Request("PUT", "/api/items/9", body=Body("form", {"name": "a b", "tag": ["x", "y"]}))
    records = []
    for request in (LIST, CREATE, form):
        records.append(target.send(request))
        assert len(calls(tmp_path / "out.har")) == len(records)
    read = read_capture(target.har()).records
    assert [(r.ordinal, r.request, r.response) for r in read] == [(r.ordinal, r.request, r.response) for r in records]
    assert "127.0.0.1" not in target.har().read_text()


def test_a_record_keeps_a_value_that_the_file_replaces(app, connect):
    app.script = [Reply(201, {"id": 4, "share_token": "Zk83hJw0qLp5Vx7TnB2c"})]
    target = connect()
    assert target.send(CREATE).response.body.value["share_token"] == "Zk83hJw0qLp5Vx7TnB2c"
    assert "Zk83hJw0" not in target.har().read_text()


def test_the_calls_follow_a_capture_from_a_clock_that_is_ahead(connect):
    target = connect(entry("GET", "/api/items", [{"id": 1}], startedDateTime="2200-01-01T00:00:00Z"))
    target.send(CREATE)
    target.send(Request("DELETE", "/api/items/1"))
    assert [record.request.method for record in merged(target).records] == ["GET", "POST", "DELETE"]


def test_the_file_builds_beside_the_capture(app, connect, tmp_path):
    app.script = [Reply(200, {"id": 2, "name": "ink"})]
    target = connect()
    target.send(Request("GET", "/api/items/2"))
    assert "several-origins" not in invoke("coverage", target.source, target.har(), cwd=tmp_path).stderr
    assert merged(target).origins == {ORIGIN: 7}


@pytest.mark.parametrize("tokens", [[], ["a1b2c3d4e5f6a7"], ["a1b2c3d4e5f6a7", "f7e6d5c4b3a2f1"]])
def test_another_token_makes_no_other_user(app, connect, tokens):
    recorded = [entry("GET", "/api/items", [{"id": 1}], request_headers=bearer(token)) for token in tokens * 2]
    target = connect(*recorded, headers=bearer("0z9y8x7w6v5u4t"))
    app.script = [Reply(200, [{"id": 7}]), 403]
    target.send(LIST)
    target.send(LIST)
    records = merged(target).records
    assert len({user for record in records if (user := dict(record.request.headers).get(USER))}) == len(tokens)
    assert not Wire.spoken_in(records).users


def test_one_of_several_users_must_be_named(connect):
    people = {"a1b2c3d4e5f6a7": {"id": 1, "login": "ann"}, "f7e6d5c4b3a2f1": {"id": 2, "login": "bo"}}
    recorded = [entry("GET", "/api/me", me, request_headers=bearer(token)) for token, me in people.items()] * 2
    for chosen in (None, "cy"):
        with pytest.raises(Refusal, match="with --as and one of: ann, bo"):
            connect(*recorded, user=chosen)
    target = connect(*recorded, user="bo")
    target.send(Request("GET", "/api/items", headers=((USER, "ann"),)))
    assert sorted(Wire.spoken_in(records := merged(target).records).users) == ["ann", "bo"]
    assert dict(records[-1].request.headers)[USER] == dict(records[1].request.headers)[USER] == target.user
    with pytest.raises(Refusal, match="Leave out --as"):
        connect(user="bo")


def test_an_existing_file_is_replaced_only_by_force_and_a_source_never(connect, tmp_path):
    (out := tmp_path / "out.har").write_text("mine")
    with pytest.raises(Refusal, match=r"verify: .* already exists"):
        connect(out=out)
    target = connect(out=out, force=True)
    assert (out.read_text(), calls(target.har())) == ("mine", [])
    target.send(LIST)
    assert len(calls(out)) == 1
    (link := tmp_path / "link.har").symlink_to(target.source)
    with pytest.raises(Refusal, match="one of the files that are read"):
        connect(source=target.source, out=link, force=True)


def test_a_page_a_stream_and_a_huge_answer_have_unknown_bodies(app, connect):
    def endless(media_type):
        def reply(handler):
            handler.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n".encode())
            while True:
                handler.wfile.write(b"data: 1\n\n" * 10_000)

        return reply

    app.script = [Reply(200, "<html>Hi</html>"), endless("text/event-stream"), endless("application/json")]
    target = connect()
    assert [target.send(LIST).response.body.kind for _ in range(3)] == ["unknown"] * 3


def test_the_headers_that_the_recorded_client_sent_are_sent(app, connect):
    sent = {"Accept": "application/vnd.shop+json", "X-Requested-With": "XMLHttpRequest", "If-None-Match": '"7"'}
    target = connect(entry("GET", "/api/items", [{"id": 1}], request_headers=sent))
    target.send(LIST)
    target.send(resolve(target.source).catalog.api.exchanges[0].request)
    for seen in app.seen:
        assert [seen.headers[name] for name in sent] == [sent["Accept"], "XMLHttpRequest", None]
        assert not [name for name in seen.headers if name.lower().startswith(("reapipe", "origin", "referer"))]
