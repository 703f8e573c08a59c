import ast
import io
import json
import re
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from reapipe.bundle import Plan, bundle_files, verifier_plan, write_bundle
from reapipe.bundle.plan import Call
from reapipe.capture import read_capture
from reapipe.episodes.loading import authenticate, load_bundle
from reapipe.evidence import seal
from reapipe.learn import learn
from reapipe.manifest import build_manifest
from reapipe.refusal import Refusal
from tests.bundle.image import instructions
from tests.support.har import entry, write_har
from tests.support.paths import ROOT

PENS = [{"id": 1, "name": "biro"}, {"id": 2, "name": "quill"}]
SHOP = (
    entry("GET", "/api/admin", {"message": "forbidden"}, status=403),
    entry("GET", "/api/pens/1", PENS[0]),
    entry("GET", "/api/pens", PENS),
)
HOSTILE = '"""\'\\\n\r`$(id)`{{ 7*7 }}\u2028\nRUN touch planted\n# Heading\n'


@pytest.fixture
def stages(tmp_path):
    """The arguments of `bundle_files` for some recorded calls."""

    def build(*entries, name="shop", stateless=False, **options):
        recorded = read_capture(write_har(tmp_path / "shop.har", *(entries or SHOP)))
        routes = build_manifest(recorded)
        capture = seal("inspect", {}, [], recorded)
        manifest = seal("manifest", {}, [capture.id], routes)
        model = learn(recorded.records, routes.tools)
        state = seal("state", {"template_rules": routes.template_rules}, [capture.id, manifest.id], model)
        state = None if stateless else state
        served = authenticate(capture, manifest, state, name=name, **options)
        return served, capture, manifest, state, verifier_plan(served)

    return build


def constants(script):
    assignments = [node for node in ast.parse(script).body if isinstance(node, ast.Assign)]
    return {node.targets[0].id: ast.literal_eval(node.value) for node in assignments}


def wheel_of(files):
    return next(content for name, content in files.items() if name.endswith(".whl"))


def test_the_plan_calls_the_first_read_that_succeeds_without_arguments(stages):
    assert stages()[-1] == Plan(3, Call("get_pens", 200))


def test_without_such_a_read_the_verifier_only_counts(stages):
    files = bundle_files(*stages(*SHOP[:2]))
    assert constants(files["artifacts/check_shop/verify.py"]) == {"TOOLS": 2, "CALL": None, "STATUS": None}


def test_the_layout_is_the_frameworks(stages):
    files = bundle_files(*stages())
    context = [
        "Dockerfile",
        "env.toml",
        "evidence.json",
        "manifest.json",
        "options.json",
        "requirements.txt",
        "state.json",
    ]
    assert {name for name in files if not name.endswith(".whl")} == {
        "README.md",
        "reapipe-bundle.json",
        "artifacts/check_shop/verify.py",
        "tasks/smoke.json",
        *(f"envs/shop/{name}" for name in context),
    }
    assert tomllib.loads(files["envs/shop/env.toml"].decode()) == {"environment_name": "shop"}
    assert files["README.md"].startswith(b"A copy of the shop API with 3 MCP tools")


def test_the_smoke_task_has_exactly_these_keys(stages):
    """The framework accepts a misspelt key without a word."""
    assert json.loads(bundle_files(*stages())["tasks/smoke.json"]) == [
        {"id": "deploy", "type": "deploy_env", "env_id": "shop", "sandbox_type": "local"},
        {
            "id": "serve",
            "type": "env_outcome_verifier",
            "env_id": "shop",
            "file_artifact_id": "check_shop",
            "verifier_id": "serve",
        },
    ]


@pytest.mark.parametrize("stateless", [False, True])
def test_the_dockerfile_copies_what_the_bundle_has_and_sets_the_port(stages, stateless):
    files = bundle_files(*stages(stateless=stateless))
    steps = instructions(files["envs/shop/Dockerfile"].decode())
    copied = {word for keyword, rest in steps if keyword == "COPY" for word in rest.split()[:-1] if word[0] != "-"}
    context = {name.removeprefix("envs/shop/") for name in files if name.startswith("envs/")}
    assert copied == context - {"Dockerfile", "env.toml"}
    assert ("state.json" in copied) != stateless
    assert ("ENV", "MCP_HOST=0.0.0.0 MCP_PORT=18765") in steps


@pytest.mark.parametrize("stateless", [False, True])
def test_a_bundle_loads_as_what_was_planned(stages, stateless, tmp_path):
    arguments = stages(stateless=stateless)
    write_bundle(bundle_files(*arguments), tmp_path / "out", replace_own=False)
    loaded = load_bundle(tmp_path / "out")
    assert (loaded.name, loaded.state["served"], verifier_plan(loaded)) == ("shop", not stateless, arguments[-1])


def test_a_bundle_serves_inferred_writes_if_it_was_built_to(stages, tmp_path):
    unconfirmed = entry("POST", "/api/pens", {"id": 3, "name": "nib"}, sent={"name": "nib"}, status=201)
    for writes in ("confirmed", "inferred"):
        write_bundle(bundle_files(*stages(*SHOP, unconfirmed, writes=writes)), tmp_path / writes, replace_own=False)
        assert ("post_pens" in load_bundle(tmp_path / writes).catalog) == (writes == "inferred")


def test_a_name_that_the_gateway_keeps_is_deployed_without_it(stages):
    settings = tomllib.loads(bundle_files(*stages(name="gateway"))["envs/gateway/env.toml"].decode())
    assert settings == {"environment_name": "gateway", "env_provider_type": "server"}


@pytest.mark.parametrize("name", ["../up", "a__b", "Shop", "shop\n", 'a"b', "con", "lpt1", "x" * 65, "-a"])
def test_a_name_that_is_not_portable_is_refused(stages, name):
    with pytest.raises(Refusal, match="cannot name a bundle"):
        bundle_files(*stages(name=name))


def test_captured_text_stays_text(stages):
    unavailable = Refusal("state", "unsupported_target", HOSTILE)
    *arguments, _ = stages(entry("GET", "/api/pens", [{HOSTILE: HOSTILE}]), stateless=True, unavailable=unavailable)
    files = bundle_files(*arguments, Plan(1, Call(HOSTILE, 200)))
    assert constants(files["artifacts/check_shop/verify.py"])["CALL"] == HOSTILE
    assert b"planted" not in files["envs/shop/Dockerfile"] + files["envs/shop/env.toml"]
    (line,) = [line for line in files["README.md"].decode().splitlines() if "planted" in line or "Heading" in line]
    assert line.startswith("    unsupported_target: ")


def test_the_image_carries_the_running_source_with_no_date_or_leftovers(stages):
    with zipfile.ZipFile(io.BytesIO(wheel_of(bundle_files(*stages())))) as wheel:
        assert wheel.read("reapipe/refusal.py") == (ROOT / "reapipe/refusal.py").read_bytes()
        assert "reapipe/bundle/templates/Dockerfile.jinja" in wheel.namelist()
        assert not [name for name in wheel.namelist() if "__pycache__" in name]
        assert {member.date_time for member in wheel.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_every_dependency_is_pinned_within_its_range_and_to_no_host(stages):
    lines = bundle_files(*stages())["envs/shop/requirements.txt"].decode().splitlines()
    pins = dict(re.fullmatch(r"([a-z0-9-]+)==([\w.]+)", line).groups() for line in lines if not line.startswith("#"))
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for requirement in map(Requirement, declared):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier


def test_a_given_package_replaces_the_running_one(stages, tmp_path):
    package = tmp_path / "reapipe-9.0-py3-none-any.whl"
    with zipfile.ZipFile(package, "w") as wheel:
        wheel.writestr("reapipe/__init__.py", "")
    files = bundle_files(*stages(), package=package)
    assert wheel_of(files) == package.read_bytes()
    assert f"/install/{package.name}\n".encode() in files["envs/shop/Dockerfile"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent.whl", None, "Cannot read"),
        ("empty.whl", b"", "not an archive"),
        ("notes.txt", b"PK\x03\x04", "not a .whl"),
        ("a;id.whl", b"PK\x03\x04", "not a .whl"),
        ("--user.whl", b"PK\x03\x04", "not a .whl"),
    ],
)
def test_a_package_that_cannot_be_installed_is_refused(stages, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        bundle_files(*stages(), package=tmp_path / name)
