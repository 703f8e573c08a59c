import json
import re
import subprocess
from contextlib import chdir

import pytest

from reapipe.pipeline.declarations import declared_recipes
from reapipe.pipeline.sources import resolve
from tests.support.commands import invoke, shop_calls, write_shop
from tests.support.har import entry, write_har
from tests.support.paths import APPLICATIONS, ROOT

TEXT = '''[[environment]]
capture = "shop.har"
descriptions.get_items = """Café stock,
all of it."""
'''


def declare(project, text, encoding="utf-8", newline="\n"):
    (project / "pipelines/environments.toml").write_text(text, encoding=encoding, newline=newline)


def tools(project, name="shop"):
    return {tool["name"]: tool for tool in invoke("manifest", name, "--json", cwd=project).json["result"]["tools"]}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_any_encoding_and_line_ends(project, monkeypatch, encoding, newline):
    declare(project, TEXT, encoding, newline)
    monkeypatch.chdir(project)
    assert [recipe.descriptions for recipe in declared_recipes()] == [{"get_items": "Café stock,\nall of it."}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT + "at_lest = 5", "environment 1: Unknown key 'at_lest'. Did you mean 'at_least'?"),
        (TEXT.replace("[environment]", "[environments]"), "Unknown key 'environments'. Did you mean 'environment'?"),
        ('capture = "shop.har"', "capture belongs under an [[environment]] line."),
        (TEXT + "at_least = 101", "environment 1 at_least: Input should be less than or equal to 100."),
        (TEXT + 'keep_secrets = "no"', "environment 1 keep_secrets: Input should be a valid boolean."),
        ("", "It is empty."),
        ("version = 2", "version: Input should be 1."),
        ("[[environment]]\ncapture = shop.har", "It is not TOML: Invalid value (at line 2, column 11)."),
        ("[[environment]]", "An environment needs either `capture` or `captures`."),
        (TEXT + 'name = "My Shop"', "'My Shop' cannot name an environment."),
        ((TEXT + 'name = "twin"\n') * 2, "Two environments are named twin"),
    ],
)
def test_a_fault_is_named_with_its_file(project, text, message):
    declare(project, text)
    refusal = invoke("build", cwd=project, status=1).stderr
    assert re.search(
        rf"pipeline: configuration_invalid: pipelines/environments.toml(:\d+)?: {re.escape(message)}", refusal
    )


def test_a_glob_gives_each_file_its_label_and_probes(project, monkeypatch):
    for path in ("a/capture.har", "b/capture.har", "b/probe-1.har", "old/a/capture.har"):
        write_shop(project / "pipelines" / path)
    declare(project, '[[environment]]\ncapture = "**/capture.har"\nprobes = "{file}/probe-*.har"')
    monkeypatch.chdir(project)
    recipes = declared_recipes()
    assert [recipe.label for recipe in recipes] == ["a", "b", "a.2"]
    assert [probe.as_posix() for probe in recipes[1].probes] == ["pipelines/b/probe-1.har"]


def test_the_overrides_reach_their_stages(project):
    write_har(
        project / "pipelines/more.har",
        entry("GET", "http://127.0.0.1:8000/api/files/docs/a.txt?nonce=1", {"motto": "Zq7x9Kd2Lw8Vb4Nm"}),
        entry("GET", "http://127.0.0.1:8000/api/me", {"token": "Pw3h8Jf5Yc1Gs6Ue9Aa"}),
        *shop_calls(origin="http://busier.test") * 3,
    )
    declare(
        project,
        """
        [[environment]]
        name = "shop"
        captures = ["shop.har", "mo*.har"]
        origin = "http://127.0.0.1:8000"
        templates = ["/api/files/{path*}"]
        ignore = ["nonce"]
        secret = ["motto"]
        not_secret = ["token"]
        names = { get_items = "stock" }
        descriptions = { get_items = "What is in stock." }
        """,
    )
    found = tools(project)
    assert found["stock"]["description"] == "What is in stock."
    assert found["get_files_by_path"]["ignored"] == ["nonce"]
    capture = invoke("inspect", "shop", "--json", cwd=project).stdout
    assert "Zq7x9Kd2Lw8Vb4Nm" not in capture
    assert "Pw3h8Jf5Yc1Gs6Ue9Aa" in capture


def test_a_table_takes_the_key_that_is_declared(project):
    def ids():
        with chdir(project):
            state = resolve("shop").environment.start().dump()
        return sorted(str(entity["id"]) for entity in state["rea_state"]["entities"])

    write_har(project / "pipelines/shop.har", *shop_calls()[:1])
    assert ids() == ["1", "2"]
    declare(project, '[[environment]]\ncapture = "shop.har"\nkeys = { items = "name" }')
    assert ids() == ["ink", "pen"]


def test_inferred_writes_go_into_the_bundle(project):
    write_har(project / "pipelines/shop.har", *shop_calls()[:4])
    declare(project, '[[environment]]\ncapture = "shop.har"\nwrites = "inferred"\nout = "../dist/{file}"')
    invoke("build", "shop", cwd=project)
    assert json.loads((project / "dist/shop/envs/shop/options.json").read_text())["writes"] == "inferred"


def test_the_examples_are_declared_with_their_probes(monkeypatch):
    monkeypatch.chdir(ROOT)
    recipes = {recipe.name: recipe for recipe in declared_recipes()}
    for application in APPLICATIONS:
        files = [*recipes[application].captures, *recipes[application].probes]
        assert len(files) > 1
        assert all(file.is_file() for file in files)


def test_init_declares_packed_captures_and_those_in_subfolders_but_no_probe(project, monkeypatch):
    others = "._shop.har", "shop.har.bak", "probes/shop-1.har", "wiki/probe-1.har.gz", "wiki/probes/old/a.har"
    for name in ("mail.har.gz", "team/a/crm.har", "wiki/capture.har.gz", "ui.har.zip", *others):
        (project / "pipelines" / name).parent.mkdir(parents=True, exist_ok=True)
        (project / "pipelines" / name).touch()
    monkeypatch.chdir(project)
    assert sorted(recipe.name for recipe in declared_recipes()) == ["crm", "mail", "shop", "ui", "wiki"]
    (project / "pipelines/team/shop.har").touch()
    assert "pipelines/team/shop.har here, and pipelines/shop.har in" in invoke("build", cwd=project, status=1).stderr


@pytest.mark.parametrize(
    ("before", "after"),
    [(None, b"/build/\n"), (b"a\r\n*.log", b"a\r\n*.log\r\n/build/\r\n"), (b"build/\r\n", b"build/\r\n")],
)
def test_init_keeps_bundles_out_of_git(tmp_path, before, after):
    if before:
        (tmp_path / ".gitignore").write_bytes(before)
    for _ in range(2):
        invoke("init", cwd=tmp_path)
        assert (tmp_path / ".gitignore").read_bytes() == after
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    subprocess.run(["git", "check-ignore", "--quiet", "build/shop/README.md"], cwd=tmp_path, check=True)


def test_init_leaves_what_is_there(project):
    declare(project, TEXT)
    (project / "dodo.py").write_text("# mine\n")
    assert "Add these lines to your dodo.py" in invoke("init", cwd=project).stdout
    assert (project / "dodo.py").read_text() == "# mine\n"
    assert (project / "pipelines/environments.toml").read_text(encoding="utf-8") == TEXT


@pytest.mark.parametrize(("keys", "choices"), [('itemz = "name"', "mean 'items'?"), ('items = "nome"', "mean 'name'?")])
def test_a_key_that_fits_nothing_is_refused(project, keys, choices):
    declare(project, f'[[environment]]\ncapture = "shop.har"\nkeys = {{ {keys} }}')
    refusal = invoke("build", "shop", cwd=project, status=1).stderr
    assert "state: configuration_invalid" in refusal
    assert choices in refusal


def test_a_fault_has_the_line_on_which_its_statement_begins(project):
    declare(
        project, '[[environment]]\ncapture = "a.har"\n\n[[environment]]\n# b\nprobs = [\n  "a",\n]\ncapture = "b.har"'
    )
    assert "environments.toml:6: environment 2: Unknown key 'probs'" in invoke("build", cwd=project, status=1).stderr
