"""Only Evidence that belongs together is served, and a state that cannot be served gives replay."""

import json

import pytest
from msgspec.structs import replace

from reapipe.catalog import catalog
from reapipe.episodes import loading
from reapipe.episodes.loading import authenticate, load_bundle
from reapipe.evidence import seal
from reapipe.pipeline.cache import Cache
from reapipe.pipeline.job import Job
from reapipe.pipeline.recipe import Recipe
from reapipe.refusal import Refusal
from tests.support.har import entry, write_har
from tests.support.serving import SHOP


def built(folder, *entries):
    job = Job(Recipe(captures=(write_har(folder / "shop.har", *entries),)), Cache(folder / "cache"))
    return [job.evidence(stage) for stage in ("inspect", "manifest", "state")]


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    """The shop, with a write that no read confirms."""
    note = entry("POST", "/api/notes", {"id": 7, "text": "hello"}, sent={"text": "hello"}, status=201)
    return built(tmp_path_factory.mktemp("shop"), *SHOP, note)


@pytest.fixture
def bundle(tmp_path, evidence):
    folder = tmp_path / "envs" / "shop"
    folder.mkdir(parents=True)
    for name, document in zip(("evidence", "manifest", "state"), evidence, strict=True):
        (folder / f"{name}.json").write_bytes(document.bytes)
    (folder / "options.json").write_text(json.dumps({"version": 1, "name": "shop", "writes": "confirmed"}))
    return folder


def names(served):
    return {tool.name for tool in served.catalog.tools}


def test_a_write_that_no_read_confirmed_is_served_only_on_request(evidence):
    assert "post_notes" not in names(authenticate(*evidence))
    assert "post_notes" in names(authenticate(*evidence, replay_only=True))
    inferred = authenticate(*evidence, writes="inferred")
    assert "inferred" in next(tool.description for tool in inferred.catalog.tools if tool.name == "post_notes")


def test_the_report_says_how_it_is_served(evidence):
    capture, manifest, state = evidence
    assert authenticate(*evidence).state == {"served": True, "evidence_id": state.id}
    assert authenticate(*evidence, replay_only=True).state == {"served": False, "reason": "replay-only"}
    why = Refusal("state", "resource_constraint", "Too many rows.")
    assert authenticate(capture, manifest, None, unavailable=why).state == {
        **{"served": False, "reason": "unavailable", "code": "resource_constraint", "message": "Too many rows."}
    }


def test_evidence_of_another_capture_is_refused_naming_both(evidence, tmp_path):
    capture, manifest, _ = evidence
    other_capture, other_manifest, other_state = built(tmp_path, *SHOP[:3])
    for wrong in ((capture, other_manifest), (capture, manifest, other_state)):
        with pytest.raises(Refusal) as refusal:
            authenticate(*wrong)
        assert refusal.value.code == "invalid_request"
        assert capture.id in refusal.value.cause and other_capture.id in refusal.value.cause


def test_evidence_of_the_wrong_kind_rules_or_tools_is_refused(evidence):
    capture, manifest, state = evidence
    unlearned = seal("state", state.parameters, state.parents, state.result | {"coverage": []})
    for wrong, words in [
        ((manifest, capture), "'inspect' Evidence is needed"),
        ((capture, manifest, replace(state, parameters={"template_rules": []})), "other template rules"),
        ((capture, manifest, unlearned), "different tools"),
    ]:
        with pytest.raises(Refusal, match=words):
            authenticate(*wrong)


def test_a_state_too_large_to_load_again_gives_replay(evidence, monkeypatch):
    monkeypatch.setattr(loading, "MAX_STATE_BYTES", 10)
    served = authenticate(*evidence)
    assert (served.state["reason"], served.state["code"]) == ("unavailable", "resource_constraint")
    assert served.environment.model is None and "post_notes" in names(served)


def test_a_catalog_over_its_budget_is_refused_until_fewer_tools_are_chosen(evidence, monkeypatch):
    monkeypatch.setattr(catalog, "MAX_CATALOG_BYTES", 1000)
    with pytest.raises(Refusal, match=r"resource_constraint.*--include"):
        authenticate(*evidence)
    assert authenticate(*evidence, include=["get_items"]).state["served"]


def test_a_bundle_loads_from_its_root_or_its_environment_s_folder(bundle):
    for folder in (bundle, bundle.parent.parent):
        served = load_bundle(folder)
        assert (served.name, served.state["served"]) == ("shop", True)
    (bundle / "state.json").unlink()
    assert load_bundle(bundle).state["reason"] == "unavailable"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_options_saved_by_any_editor_are_read(bundle, encoding):
    (bundle / "options.json").write_text('{\r\n"version": 1, "name": "edited"}', encoding=encoding)
    assert load_bundle(bundle).name == "edited"


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("evidence.json", b"pen", b"gun", "does not match its content"),
        ("options.json", b"1", b"3", "version 3"),
        ("options.json", b"confirmed", b"all", "Cannot read"),
    ],
)
def test_a_changed_bundle_is_refused(bundle, file, old, new, words):
    (bundle / file).write_bytes((bundle / file).read_bytes().replace(old, new))
    with pytest.raises(Refusal, match=words):
        load_bundle(bundle)


def test_any_other_folder_is_refused(tmp_path):
    with pytest.raises(Refusal, match="is not a bundle"):
        load_bundle(tmp_path)
