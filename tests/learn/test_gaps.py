"""Whatever happened to the data between two captures, the copy starts as the first did and learns from both."""

from datetime import timedelta

import httpx
import pytest
from msgspec.structs import replace

import reapipe
from reapipe.capture import read_capture
from reapipe.compare import check
from reapipe.learn import learn
from reapipe.manifest import build_manifest
from reapipe.manifest.api import Api
from reapipe.serve.in_process import transport_of
from tests.support.commands import invoke
from tests.support.har import ORIGIN, START, write_har
from tests.support.learning import Copy
from tests.support.mockups import Mockup, Refused, found, route
from tests.support.paths import ROOT

WEEK = timedelta(days=7)
CHORES = (
    "Prune the pears",
    "Mend the fence",
    "Order more twine",
    "Sweep the barn",
    "Oil the press",
    "Count the crates",
)


class Farm(Mockup):
    """Lists of chores. Only a chore's own route shows its note, and only a filter shows those that are shelved."""

    def __init__(self, titles=CHORES, *, has_tokens=False, seeding=0):
        self.titles, self.has_tokens, self.seeding, self.day = titles, has_tokens, seeding, START
        super().__init__("idle")

    def idle(self):
        self.script = f"run {self.seeding}"

    def seed(self):
        self.script, self.last, self.chores = f"seeding {self.seeding}", 0, {}
        self.plots = {1: "North orchard", 2: "Lower meadow", 3: "Kitchen garden"}
        seeded = (START - timedelta(days=30 - self.seeding)).strftime("%Y-%m-%dT%H:%M:%SZ")
        for place, title in enumerate((*self.titles, "Dig a new pond")):
            shelved = place == len(self.titles)
            self.add(title, (1, 2, 1, 3, 1, 2, 2)[place], seeded, done=place % 3 == 1, shelved=shelved)

    @property
    def now(self):
        return self.day + timedelta(seconds=len(self.entries))

    def add(self, title, plot, created, *, done=False, shelved=False):
        self.last += 1
        key = self.token() if self.has_tokens else self.last
        chore = {"id": key, "title": title, "plot_id": plot, "done": done, "shelved": shelved, "created_at": created}
        self.chores[str(key)] = chore | {"note": f"See page {self.last**3 % 97}" if created < self.stamp else ""}
        return self.chores[str(key)]

    def url(self, place):
        return f"/api/chores/{list(self.chores)[place]}"

    @route("GET /api/plots")
    def list_plots(self):
        held = [chore["plot_id"] for chore in self.chores.values() if not chore["shelved"]]
        return [{"id": key, "name": name} for key, name in self.plots.items() if key in held]

    @route("GET /api/chores")
    def list_chores(self):
        wanted = {"shelved": "false"} | self.query
        chores = (chore for chore in self.chores.values() if all(str(chore[n]).lower() == v for n, v in wanted.items()))
        return [{name: value for name, value in chore.items() if name != "note"} for chore in chores]

    @route("GET /api/chores/{id}")
    def show(self, key):
        return found(self.chores, key, "chore")

    @route("POST /api/chores")
    def create(self):
        if not self.body.get("title"):
            raise Refused(422, {"error": "title is required"})
        return 201, self.add(self.body["title"], self.body["plot_id"], self.stamp)

    @route("PATCH /api/chores/{id}")
    def edit(self, key):
        found(self.chores, key, "chore").update(self.body)
        return self.chores[key]

    @route("DELETE /api/chores/{id}")
    def delete(self, key):
        del self.chores[str(found(self.chores, key, "chore")["id"])]
        return 204, None

    def browse(self):
        self("GET", "/api/plots")
        self("GET", "/api/chores")
        self("GET", self.url(0))

    def work(self):
        self.browse()
        for title, plot in (("Paint the gate", 3), ("Lime the soil", 2)):
            self("POST", "/api/chores", {"title": title, "plot_id": plot})
            self("GET", self.url(-1))
        self("PATCH", self.url(0), {"title": "Prune the plums"})
        self("DELETE", self.url(1))
        self("GET", "/api/chores")

    def explore(self):
        self.browse()
        self("GET", self.url(3))
        for query in ("shelved=true", "done=true", "done=false", "plot_id=1", "plot_id=2"):
            self("GET", f"/api/chores?{query}")
        self("POST", "/api/chores", {"plot_id": 1})
        self("POST", "/api/chores", {"title": "Trial run", "plot_id": 1})
        self("PATCH", url := self.url(-1), {"done": True})
        self("GET", "/api/chores?done=true")
        self("DELETE", url)
        self("GET", url)
        self("GET", "/api/chores")

    def record(self, path, script, after=timedelta()):
        self.entries, self.day = [], START + after
        script(self)
        times = ((self.day + timedelta(seconds=place)).isoformat() for place in range(len(self.entries)))
        return write_har(path, *(call | {"startedDateTime": at} for call, at in zip(self.entries, times, strict=True)))


def edited(farm):
    farm.day = START + WEEK / 2
    for title in ("Sharpen the shears", "Chase the geese", "Sort the seeds"):
        farm("POST", "/api/chores", {"title": title, "plot_id": 1})
    farm("PATCH", farm.url(2), {"title": "Sweep the loft", "done": True, "note": "Mind the owls"})
    farm("DELETE", farm.url(-1))
    farm("DELETE", farm.url(3))
    return farm


OTHERS = ("Feed the hens", "Patch the roof", "Turn the compost", "Stack the logs", "Clear the ditch", "Shear the ewes")
GAPS = {
    "unchanged": lambda farm: farm,
    "edited": edited,
    "reset": lambda farm: Farm(has_tokens=farm.has_tokens),
    "reseeded": lambda farm: Farm(has_tokens=farm.has_tokens, seeding=1),
    "another-instance": lambda farm: Farm(OTHERS, has_tokens=farm.has_tokens, seeding=1),
}


def record_twice(folder, gap, *, has_tokens=False, first=Farm.work, second=Farm.explore):
    farm = Farm(has_tokens=has_tokens)
    return farm.record(folder / "first.har", first), gap(farm).record(folder / "second.har", second, WEEK)


@pytest.fixture(scope="module", params=[(gap, ids) for gap in GAPS for ids in ("serials", "tokens")], ids="-".join)
def case(request, tmp_path_factory):
    """The name of a gap, the copy that both captures build, and the application as the first found it."""
    (gap, ids), folder = request.param, tmp_path_factory.mktemp("gap")
    record_twice(folder, GAPS[gap], has_tokens=ids == "tokens")
    invoke("build", "second.har", "first.har", "farm", cwd=folder)
    return gap, reapipe.load(folder / "farm"), Farm(has_tokens=ids == "tokens")


@pytest.fixture
def client(case):
    with httpx.Client(transport=transport_of(case[1].start()), base_url=ORIGIN) as client:
        yield client


def test_check_reproduces_both_captures(case):
    assert [step for step in check(case[1].served).steps if not step.agrees] == []


def test_the_copy_starts_as_the_first_capture_did(case, client):
    assert client.get("/api/chores").json() == case[2]("GET", "/api/chores")


def test_the_later_capture_teaches_filters_and_errors(case, client):
    for query in ("done=true", "plot_id=3"):
        assert client.get(f"/api/chores?{query}").json() == case[2]("GET", f"/api/chores?{query}")
    refused = client.post("/api/chores", json={"plot_id": 2})
    assert (refused.status_code, refused.json()) == (422, {"error": "title is required"})


def test_a_row_that_no_earlier_call_could_show_joins_the_start_unless_the_data_is_other(case, client):
    gap, _, farm = case
    is_other = gap == "another-instance" or (gap == "reseeded" and farm.has_tokens)
    titles = [chore["title"] for chore in client.get("/api/chores?shelved=true").json()]
    assert titles == ([] if is_other else ["Dig a new pond"])


def test_a_new_row_follows_the_start_state_in_id_and_time(case, client):
    made = client.post("/api/chores", json={"title": "Net the cherries", "plot_id": 1}).json()
    assert made["created_at"].startswith("2026-01-01T00:00")
    assert case[2].has_tokens or made["id"] == len(CHORES) + 2


def test_tasks_are_made(case):
    assert case[1].tasks(3)


@pytest.mark.parametrize("gap", ["unchanged", "edited", "reset"])
def test_a_cell_that_only_the_later_capture_shows_is_learned(tmp_path, gap):
    def read_notes(farm):
        farm.browse()
        farm("GET", "/api/chores/6")

    copy = Copy(*record_twice(tmp_path, GAPS[gap], second=read_notes))
    assert copy("GET", "/api/chores/6") == (200, Farm()("GET", "/api/chores/6"))
    assert not copy.answer("GET", "/api/chores/6").guessed


def test_a_cell_of_a_row_that_changed_is_not_learned(tmp_path):
    def read_notes(farm):
        farm.browse()
        farm("GET", "/api/chores/4")

    answer = Copy(*record_twice(tmp_path, edited, second=read_notes)).answer("GET", "/api/chores/4")
    assert answer.response.body.value["note"] != "Mind the owls"
    assert answer.guessed


def test_a_change_in_the_gap_is_not_blamed_on_the_first_write_to_show_it(tmp_path):
    def tick(farm):
        farm("PATCH", "/api/chores/4", {"done": False})
        farm("GET", "/api/chores")

    copy = Copy(*record_twice(tmp_path, edited, second=tick))
    assert copy("PATCH", "/api/chores/4", {"done": True})[1]["title"] == "Sweep the barn"
    assert {entry.source for entry in copy.model.coverage} == {"state"}


def test_a_later_read_confirms_a_write_that_ended_the_first_capture(tmp_path):
    def rename(farm):
        farm.browse()
        farm("PATCH", "/api/chores/2", {"title": "Mend the hedge"})

    copy = Copy(*record_twice(tmp_path, GAPS["unchanged"], first=rename, second=Farm.browse))
    assert copy.coverage("PATCH", "/api/chores/{id}").source == "state"


def test_a_reset_does_not_speak_against_a_write_that_ended_the_first_capture(tmp_path):
    def rename(farm):
        farm.work()
        farm("PATCH", "/api/chores/3", {"title": "Order more wire"})

    copy = Copy(*record_twice(tmp_path, GAPS["reset"], first=rename))
    assert copy.coverage("PATCH", "/api/chores/{id}").source == "state"
    assert copy.model.conflicts == ("capture 2 begins again from the data that capture 1 began with",)


def test_captures_that_only_read_the_same_data_are_one(tmp_path):
    model = Copy(*record_twice(tmp_path, GAPS["unchanged"], first=Farm.browse)).model
    assert (model.later_starts, model.conflicts) == ((), ())


def test_a_capture_that_is_cut_in_two_gives_the_same_tables():
    whole = read_capture(ROOT / "pipelines" / "gitea" / "capture.har.gz")
    api, cut = Api.of(build_manifest(whole), whole.records), 2 * len(whole.records) // 3
    halves = learn([replace(each, session=int(each.ordinal >= cut)) for each in api.plain], api.operations)
    assert (halves.tables, halves.conflicts) == (learn(api.plain, api.operations).tables, ())


RULES = """
import reapipe

rules = reapipe.Rules()
rules.add_columns("chores", {"views": 0})


@rules.tool("get_chores_by_id")
def count_views(call, state, learned):
    if chore := state["chores"].get(call.path["id"]):
        chore["views"] += 1
    return learned(call)
"""


def test_rules_have_their_columns_in_every_capture(tmp_path):
    (tmp_path / "rules.py").write_text(RULES, encoding="utf-8")
    record_twice(tmp_path, edited)
    invoke("build", "first.har", "second.har", "farm", "--rules", "rules.py", cwd=tmp_path)
    invoke("check", "farm", "--allow-rules", "--at-least", "100", cwd=tmp_path)
