import pytest

from reapipe.explore.target import Interrupted, Spent, Stopped, Unanswered
from reapipe.model.exchange import Request
from tests.support.live_target import CREATE, HANG_UP, LIST, Reply, application
from tests.support.recording import calls

DELETE = Request("DELETE", "/api/items/3")


def test_the_rate_spaces_the_calls_and_the_budget_ends_them_but_for_tidying(app, connect, waits):
    target = connect(calls=3, rate=4)
    for _ in range(3):
        target.send(LIST)
    with pytest.raises(Spent, match="3 calls"):
        target.send(LIST)
    target.send(DELETE, tidying=True)
    assert (target.sent, target.left, len(app.seen), waits) == (4, 0, 4, [0, 0.25, 0.25, 0.25])


@pytest.mark.parametrize(
    ("request_", "status", "headers", "wait"),
    [
        (CREATE, 429, {"Retry-After": "7"}, 7),
        (LIST, 503, {"Retry-After": "Wed, 21 Oct 2015 07:28:30 GMT", "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}, 30),
        (LIST, 429, {"Retry-After": "soon"}, 1),
        (LIST, 502, {}, 1),
    ],
)
def test_a_passing_failure_is_waited_out_and_not_written(app, connect, waits, request_, status, headers, wait):
    app.script = [Reply(status, headers=headers)]
    target = connect()
    assert target.send(request_).response.status == 200
    assert (waits, target.sent, len(calls(target.har()))) == ([0, wait], 2, 1)


def test_a_long_wait_stops_the_run_and_tidying_is_still_tried(app, connect):
    app.script = [Reply(429, headers={"Retry-After": "3600"})]
    target = connect()
    for _ in range(2):
        with pytest.raises(Stopped, match="3,600 seconds"):
            target.send(LIST)
    assert target.send(DELETE, tidying=True).response.status == 200
    assert len(app.seen) == 2


def test_an_endless_rate_limit_stops_the_run(app, connect):
    app.answer = lambda _: 429
    with pytest.raises(Stopped, match="4 times with 429"):
        connect().send(LIST)


def test_a_write_whose_fate_is_unknown_is_not_sent_again(app, connect, waits):
    app.script = [Reply(503, headers={"Retry-After": "9"}), HANG_UP]
    target = connect()
    assert target.send(CREATE).response.status == 503
    with pytest.raises(Unanswered, match="may have been carried out"):
        target.send(CREATE)
    assert (len(app.seen), waits) == (2, [0, 9])


def test_a_read_is_tried_once_more(app, connect):
    app.script = [HANG_UP, 200, *[lambda handler: handler.rfile.read()] * 2]
    target = connect(timeout=0.5)
    target.send(LIST)
    with pytest.raises(Stopped, match=r"nothing came within 0\.5 seconds"):
        target.send(LIST)


def test_tidying_gives_up_on_an_application_that_has_gone(connect):
    with application() as gone:
        target = connect(url=gone.url)
    for _ in range(10):
        with pytest.raises(Stopped, match=f"Cannot connect to {gone.url}: .*refused"):
            target.send(DELETE, tidying=True)
    assert target.sent == 6


@pytest.mark.parametrize(
    ("reply", "limit", "cause"),
    [
        (401, 3, "401"),
        (403, 10, "403"),
        (500, 10, "server error"),
        (504, 3, "504"),
        (Reply(302, headers={"Location": "/users/sign_in?next=/"}), 3, "sign-in page"),
        (Reply(301, headers={"Location": "https://127.0.0.1/api/items"}), 3, "redirect to https"),
        (Reply(200, "<!DOCTYPE html><title>Welcome</title>"), 10, "web page"),
    ],
)
def test_only_an_unbroken_run_of_bad_answers_stops_and_it_is_not_kept(app, connect, reply, limit, cause):
    app.script = [*[reply] * (limit - 1), 422, *[reply] * limit]
    target = connect()
    for _ in range(2 * limit - 1):
        target.send(CREATE)
    with pytest.raises(Stopped, match=f"{limit} calls in a row with .*{cause}"):
        target.send(CREATE)
    target.send(DELETE, tidying=True)
    assert [status for *_, status in calls(target.har())][limit - 1 :] == [422, 200]


def test_good_reads_do_not_hide_that_every_write_is_refused(app, connect):
    app.answer = lambda seen: 200 if seen.method == "GET" else 403
    target = connect()
    for request in [CREATE, LIST] * 14:
        target.send(request)
    with pytest.raises(Stopped, match="15 writes in a row"):
        target.send(CREATE)


def test_a_call_in_flight_outlasts_an_interruption(app, connect):
    target = connect()
    app.answer = lambda _: target.interrupted.set() or 201
    assert target.send(CREATE).response.status == 201
    with pytest.raises(Interrupted):
        target.send(LIST)
    target.send(DELETE, tidying=True)
    assert [method for method, *_ in calls(target.har())] == ["POST", "DELETE"]


def test_an_interruption_ends_a_wait(app, connect):
    target = connect()
    del target.interrupted.wait
    app.answer = lambda _: target.interrupted.set() or Reply(429, headers={"Retry-After": "100"})
    with pytest.raises(Interrupted):
        target.send(LIST)
    assert len(app.seen) == 1
