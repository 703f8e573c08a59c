import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry

COURSE = [("waiting", 0), ("waiting", 0), ("baking", 40), ("baking", 80), ("ready", 100)]
OLD = [{"id": n, "loaf": loaf, "phase": "ready", "percent": 100} for n, loaf in enumerate(["Rye", "Spelt"], 1)]


def order(id, loaf, polls):
    phase, percent = COURSE[min(polls, len(COURSE) - 1)]
    return {"id": id, "loaf": loaf, "phase": phase, "percent": percent}


def poll(id, loaf, polls, unfinished):
    shown = order(id, loaf, polls)
    return entry("GET", f"/orders/{id}", shown, status=200 if shown["phase"] == "ready" else unfinished)


def recording(unfinished):
    yield entry("GET", "/orders", OLD)
    yield entry("GET", "/orders/1", OLD[0])
    for id, loaf, polls in ((3, "Barley", 5), (4, "Oat", 4), (5, "Corn", 2)):
        yield entry("POST", "/orders", order(id, loaf, 0), sent={"loaf": loaf}, status=202)
        yield from (poll(id, loaf, n + 1, unfinished) for n in range(polls))
    yield entry("GET", "/orders", [*OLD, order(3, "Barley", 5), order(4, "Oat", 4), order(5, "Corn", 2)])


@pytest.mark.parametrize("unfinished", [200, 202])
def test_a_job_ends_after_its_own_polls_and_a_list_does_not_move_it(tmp_path, unfinished):
    http = Copy(tmp_path, *recording(unfinished)).http
    assert [http.post("/orders", json={"loaf": loaf}).json()["phase"] for loaf in ("Teff", "Rice")] == ["waiting"] * 2
    for polls in range(1, 7):
        polled = http.get("/orders/4")
        assert polled.json() == order(4, "Rice", polls) and is_sure(polled)
        assert polled.status_code == (unfinished if polls < 4 else 200)
        assert http.get("/orders").json() == [*OLD, order(3, "Teff", 0), order(4, "Rice", polls)]
