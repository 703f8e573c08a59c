"""Structure is a value: a fit follows the decisions that it is given, and repair tries their runners-up."""

import gzip
import json

import pytest

from reapipe.capture import read_capture
from reapipe.compare import compare
from reapipe.episodes.loading import authenticate
from reapipe.learn.fit import Traffic, fit
from reapipe.learn.repair import repair, score
from reapipe.learn.schema import Schema
from reapipe.manifest import build_manifest
from reapipe.manifest.api import Api
from tests.scores.recordings import GROUPS
from tests.scores.scoring import build
from tests.support.har import ORIGIN, write_har
from tests.support.tapes import Tape, named

WIKI = GROUPS["recorded"] / "tiddlywiki"
"""Its editor sends a title in two more members, which at first pass for references."""


def traffic_of(har):
    capture = read_capture(har)
    api = Api.of(build_manifest(capture), capture.records)
    return Traffic(api.plain, api.operations)


@pytest.fixture
def shop(tmp_path):
    tape = Tape(tmp_path)
    tape.collection("/shelves", *named("Top", "Middle", "Bottom"))
    tape.collection("/books", *named("Emma", "Dracula", "Ulysses", "Kim", shelf_id=[2, 1, 2, 3]))
    return traffic_of(write_har(tape.path, *tape.entries))


def table(fitted, name):
    return next(each for each in fitted.model.tables if each.name == name)


def decision(fitted, aspect, subject):
    return next(each for each in fitted.schema.decisions if each.aspect == aspect and subject in each.subject)


def counted(traffic):
    """A refit, and the tools of each that has been made."""
    made = []

    def refit(schema, tools):
        made.append(tools)
        return fit(traffic.only(tools), schema)

    return refit, made


def test_a_fit_follows_a_runner_up(shop):
    first = fit(shop)
    key, reference = decision(first, "keys", "books"), decision(first, "references", "books.shelf_id")
    assert (key.choice, reference.choice) == (("id",), ("shelves", "id"))
    assert ("name",) in key.runners_up
    assert table(first, "books").references["shelf_id"].table == "shelves"

    assert table(fit(shop, Schema().choosing(key, ("name",))), "books").key == ("name",)
    assert table(fit(shop, Schema().choosing(reference, ())), "books").references == {}


def test_a_models_own_schema_gives_that_model_again(shop):
    first = fit(shop)
    assert fit(shop, first.schema).model == first.model


def test_a_capture_that_replays_is_not_fitted_again(shop):
    refit, made = counted(shop)
    first = fit(shop)
    assert repair(first, refit) is first
    assert made == []


def test_repair_begins_no_fit_that_its_budget_would_not_cover():
    traffic = traffic_of(WIKI / "capture.har.gz")
    refit, made = counted(traffic)
    first = fit(traffic)

    assert repair(first, refit, steps=first.steps - 1) is first
    assert made == []
    repair(first, refit, steps=first.steps)
    assert len(made) == 1


def test_repair_tries_a_change_on_the_tools_that_depend_on_it(tmp_path):
    tape = Tape(tmp_path)
    for subject in ("pens", "jars", "vans"):
        tape.collection(f"/{subject}", *named(*(f"{subject} {number}" for number in range(400))))
    capture = json.loads(gzip.decompress((WIKI / "capture.har.gz").read_bytes()))
    origin = "/".join(capture["log"]["entries"][0]["request"]["url"].split("/")[:3])
    others = json.loads(json.dumps(tape.entries).replace(ORIGIN, origin))
    traffic = traffic_of(write_har(tape.path, *capture["log"]["entries"], *others))
    refit, made = counted(traffic)
    first = fit(traffic)

    assert score(repair(first, refit, steps=first.steps // 2)) > score(first) + 10
    assert made[0] == {name for name in first.footprints if "tiddlers" in name}
    assert made.count(frozenset(first.footprints)) == 1


def test_the_entries_of_a_map_can_be_decided_to_be_no_rows(tmp_path):
    tape = Tape(tmp_path)
    tape("GET", "/growers", {"4417": {"name": "Ann", "crates": 3}, "5203": {"name": "Bo", "crates": 8}})
    traffic = traffic_of(write_har(tape.path, *tape.entries))
    key = decision(fit(traffic), "keys", "growers")

    assert (key.choice, key.runners_up) == (("id",), ((),))
    assert not any(each.key for each in fit(traffic, Schema().choosing(key, ())).model.tables)


@pytest.mark.integration
def test_a_repaired_copy_agrees_on_more_calls_that_it_never_saw():
    probes = {name: read_capture(WIKI / f"probe-{name}.har.gz") for name in ("writes", "tasks")}
    plain, repaired = (authenticate(*build(WIKI / "capture.har.gz", without)) for without in (["repair"], []))
    assert compare(repaired, probes).score.agreement > compare(plain, probes).score.agreement + 10


@pytest.mark.integration
def test_repair_gives_the_same_bytes_each_time():
    assert build(WIKI / "capture.har.gz")[2].id == build(WIKI / "capture.har.gz")[2].id
