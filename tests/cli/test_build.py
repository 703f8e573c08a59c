import json
import os
import re
import shlex
import shutil
import stat
import subprocess

import pytest

from tests.support.commands import contents, invoke, reapipe, shop_calls, write_shop
from tests.support.har import entry, write_har
from tests.support.paths import GITEA, PUBLIC_HARS, needs_shared

STAGES = ["inspect", "manifest", "state", "authenticate", "verifier", "bundle"]


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("REAPIPE_CACHE", "cache")
    return write_shop(tmp_path / "shop.har")


def test_the_report_describes_the_bundle(tmp_path):
    done = invoke("build", "shop.har", "out", "--json", cwd=tmp_path)
    report = done.json
    assert (report["status"], report["name"], report["directory"]) == ("built", "shop", str(tmp_path / "out"))
    assert (report["capture"]["records"], report["capture"]["input"], report["manifest"]["tools"]) == (6, "har", 3)
    assert {file["path"]: file["bytes"] for file in report["files"]} == {
        path: len(content) for path, content in contents(tmp_path / "out").items()
    }
    assert [warning["code"] for warning in report["warnings"]] == ["name-from-file"]
    assert done.ran == {f"{stage}:shop" for stage in STAGES}
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("cache/*/*")} == {0o600}


def test_a_confirmed_write_is_reported_as_served(tmp_path):
    coverage = invoke("build", "shop.har", "--json", cwd=tmp_path).json["coverage"]
    assert coverage["writes"]["served"] == [{"tool": "post_items", "effect": "create"}]
    assert (coverage["reads"]["state"], coverage["reads"]["recorded"]) == (2, 0)


def test_an_unconfirmed_write_is_withheld_with_a_hint_until_asked_for(tmp_path):
    write_har(tmp_path / "brief.har", *shop_calls()[:4])
    text = invoke("build", "brief.har", cwd=tmp_path).stdout
    assert "Writes: 0 served, 1 withheld." in text
    assert "--writes inferred would add 1 write," in text
    assert "Record next:\n  - post_items: " in text
    assert "Writes: 1 served" in invoke("build", "brief.har", "--writes", "inferred", cwd=tmp_path).stdout


def test_the_lines_to_paste_start_a_server(tmp_path):
    lines = invoke("build", "shop.har", "my $hop's", cwd=tmp_path).stdout.splitlines()
    assert shlex.split(lines[lines.index("Serve it:") + 1])[-2:] == ["serve", str(tmp_path / "my $hop's")]
    server = json.loads(lines[lines.index("Add it to an MCP client:") + 1])["mcpServers"]["shop"]
    stopped = subprocess.run([server["command"], *server["args"]], input="", capture_output=True, text=True, check=True)
    assert '"stopped"' in stopped.stderr


@pytest.mark.parametrize(("count", "warns"), [(40, False), (41, True)])
def test_it_warns_above_forty_tools(tmp_path, count, warns):
    words = [first + second for first in ("ab", "cd", "ef", "gh", "ij", "kl", "mn") for second in "opqrst"]
    write_har(tmp_path / "wide.har", *(entry("GET", f"/api/{word}", {word: 1}) for word in words[:count]))
    report = invoke("build", "wide.har", "--format-rules-only", "--json", cwd=tmp_path).json
    assert (report["tool_count"], report["manifest"]["template_rules"]) == (count, [])
    assert ("many-tools" in [warning["code"] for warning in report["warnings"]]) == warns


@pytest.mark.parametrize(
    ("file", "origin", "name"),
    [
        ("My Café.capture.har", "http://localhost:3000", "my-cafe"),
        ("wiki/capture.har", "http://10.0.0.5", "wiki"),
        ("shop.json", "https://store.example", "store-example"),
    ],
)
def test_naming(tmp_path, file, origin, name):
    write_shop(tmp_path / file, origin=origin)
    invoke("build", file, cwd=tmp_path)
    assert (tmp_path / "build" / name / "envs" / name / "env.toml").is_file()


@pytest.mark.parametrize(
    ("arguments", "refusal"),
    [
        (["absent.har"], "inspect: invalid_request: Cannot read absent.har"),
        (["shop.har", "absent.har"], "inspect: invalid_request: Cannot read absent.har"),
        (["."], "inspect: invalid_request: Cannot read .: It is not a regular file"),
        (["con.har"], "authenticate: invalid_request: Neither the origin nor the file 'con.har'"),
        (["shop.har", "--name", "../up"], "build: invalid_request: '../up' cannot name"),
        (["shop.har", "--template-rule", "guess"], "manifest: configuration_invalid: There is no template rule"),
        (["shop.har", *["--template-rule", "opaque-token"] * 2], "manifest: invalid_request: The template rule"),
        (["shop.har", "--package", "absent.whl", "--dry-run"], "bundle: invalid_request: Cannot read absent.whl"),
        ([GITEA, "--capture-timeout-ms", "1"], "inspect: resource_constraint: Reading"),
        (["write.har"], "authenticate: unsupported_target: No tool would be served"),
    ],
)
def test_a_refusal_names_its_stage_and_writes_no_bundle(tmp_path, shop, arguments, refusal):
    shutil.copy(shop, tmp_path / "con.har")
    write_har(tmp_path / "write.har", entry("DELETE", "/api/items/1", {"error": "no"}, status=500))
    done = invoke("build", *arguments, cwd=tmp_path, status=1)
    assert f"reapipe: {refusal}" in done.stderr
    assert done.stdout == ""
    assert not (tmp_path / "build").exists()


def test_a_named_folder_is_never_replaced_and_the_default_one_only_if_untouched(tmp_path):
    invoke("build", "shop.har", cwd=tmp_path)
    assert "is not empty" in invoke("build", "shop.har", "build/shop", cwd=tmp_path, status=1).stderr
    write_shop(tmp_path / "shop.har", first="quill")
    invoke("build", "shop.har", cwd=tmp_path)
    assert b"quill" in (tmp_path / "build/shop/envs/shop/evidence.json").read_bytes()
    (tmp_path / "build/shop/README.md").write_text("my notes")
    assert "was changed" in invoke("build", "shop.har", cwd=tmp_path, status=1).stderr
    assert (tmp_path / "build/shop/README.md").read_text() == "my notes"


def test_a_dry_run_writes_nothing_and_names_the_files_of_the_build(tmp_path):
    planned = invoke("build", "shop.har", "--dry-run", "--json", cwd=tmp_path).json
    assert planned["status"] == "planned"
    assert [path.name for path in tmp_path.iterdir()] == ["shop.har"]
    assert planned["files"] == invoke("build", "shop.har", "--json", cwd=tmp_path).json["files"]


def test_template_rules_apply_in_one_order(tmp_path):
    rules = ["--template-rule", "sibling-variance", "--template-rule", "opaque-token"]
    report = invoke("build", "shop.har", *rules, "--json", cwd=tmp_path).json
    assert report["manifest"]["template_rules"] == ["opaque-token", "sibling-variance"]


def test_several_captures_make_one_environment(tmp_path):
    write_har(tmp_path / "tags.har", entry("GET", "http://127.0.0.1:8000/api/tags", [{"id": 1, "word": "new"}]))
    report = invoke("build", "shop.har", "tags.har", "both", "--json", cwd=tmp_path).json
    assert (report["name"], report["capture"]["records"], report["manifest"]["tools"]) == ("shop", 7, 4)
    assert b"get_tags" in (tmp_path / "both/envs/shop/manifest.json").read_bytes()


def test_stage_by_stage_gives_the_bytes_of_one_step(tmp_path):
    invoke("build", "shop.har", "one-step", cwd=tmp_path)
    steps = {
        "shop.capture.json": ["inspect", "shop.har"],
        "manifest.json": ["manifest", "shop.capture.json"],
        "state.json": ["state", "manifest.json", "--evidence", "shop.capture.json"],
    }
    for file, arguments in steps.items():
        # As a Windows shell redirects.
        printed = invoke(*arguments, "--json", "--cache", f"cache-{file}", cwd=tmp_path).stdout
        (tmp_path / file).write_text(printed, encoding="utf-16", newline="\r\n")
    pair = ["manifest.json", "--evidence", "shop.capture.json"]
    invoke("export", *pair, "--state", "state.json", "exported", "--cache", "cache-4", cwd=tmp_path)
    report = invoke("build", "shop.capture.json", "from-evidence", "--json", "--cache", "cache-5", cwd=tmp_path).json
    assert report["capture"]["input"] == "evidence"
    assert contents(tmp_path / "one-step") == contents(tmp_path / "exported") == contents(tmp_path / "from-evidence")


def test_export_refuses_a_manifest_of_another_capture(tmp_path):
    write_shop(tmp_path / "other.har", first="quill")
    manifest = invoke("manifest", "other.har", "--json", cwd=tmp_path)
    (tmp_path / "manifest.json").write_text(manifest.stdout)
    done = invoke("export", "manifest.json", "--evidence", "shop.har", "out", cwd=tmp_path, status=1)
    ours = invoke("inspect", "shop.har", "--json", cwd=tmp_path).json["id"]
    assert f"manifest.json was made from {manifest.json['parents'][0]}, not from {ours}" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.integration
def test_the_same_bytes_under_any_folder_hash_seed_locale_and_time_zone(tmp_path):
    settings = {
        "here": {"PYTHONHASHSEED": "1", "TZ": "UTC", "LC_ALL": "C.UTF-8"},
        "thére/deeper": {"PYTHONHASHSEED": "2", "TZ": "NPT-5:45", "LC_ALL": "C", "PYTHONUTF8": "0"},
    }
    made = []
    for place, env in settings.items():
        (folder := tmp_path / place).mkdir(parents=True)
        shutil.copy(GITEA, folder / "gitea.har.gz")
        reapipe("build", "gitea.har.gz", cwd=folder, env=env)
        made.append((contents(folder / "build"), contents(folder / "cache/evidence"), contents(folder / "cache/keys")))
    assert len(made[0][1]) == len(STAGES)
    assert made[0] == made[1]


def test_a_build_imports_no_server_and_a_rebuild_no_stage(tmp_path):
    def imported():
        log = reapipe("build", "shop.har", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        return {line.rpartition("|")[2].strip() for line in log.splitlines()}

    cold, warm = imported(), imported()
    assert {"reapipe.learn", "jinja2"} <= cold - warm
    assert not cold & {"mcp", "doit", "pydantic", "rich", "uvicorn", "httpx"}


def test_planted_secrets_reach_neither_cache_nor_bundle_nor_logs(tmp_path):
    places = ["bearer", "header", "cookie", "set", "user", "query", "sent", "form", "answer", "own"]
    secrets = {place: f"Zq7{place}x9Kd2Lw8Vb4Nm6Tr" for place in places}
    headers = {
        "Authorization": f"Bearer {secrets['bearer']}",
        "X-Api-Key": secrets["header"],
        "Cookie": f"sid={secrets['cookie']}",
    }
    write_har(
        tmp_path / "planted.har",
        *shop_calls(origin="http://app.test"),
        entry("GET", f"/api/me?access_token={secrets['query']}", {"id": 1}, request_headers=headers),
        entry("GET", f"http://ann:{secrets['user']}@app.test/api/status", {"motto": secrets["own"]}),
        entry(
            "POST",
            "/api/login",
            {"session": {"token": secrets["answer"]}},
            sent={"user": "ann", "password": secrets["sent"]},
            headers={"Set-Cookie": f"sid={secrets['set']}; HttpOnly"},
        ),
        entry(
            "POST",
            "/api/token",
            {"ok": True},
            sent=f"client_secret={secrets['form']}",
            sent_type="application/x-www-form-urlencoded",
        ),
    )

    def leaked(folder, *options):
        (folder := tmp_path / folder).mkdir()
        commands = [[command, "../planted.har", *options] for command in ("build", "inspect", "manifest", "coverage")]
        runs = [invoke(*command, *form, cwd=folder) for command in commands for form in ([], ["--json"])]
        written = b"".join([*contents(folder).values(), *((run.stdout + run.stderr).encode() for run in runs)])
        return {place for place, secret in secrets.items() if secret.encode() in written}

    assert leaked("scrubbed", "--secret", "motto") == set()
    assert leaked("kept", "--keep-secrets") >= {"query", "sent", "form", "answer", "own"}


def test_captured_text_does_not_steer_the_terminal(tmp_path):
    write_har(tmp_path / "odd.har", entry("GET", "/api/a\x1b[2J\u202eb", {"id": 1}))
    printed = "".join(invoke(command, "odd.har", cwd=tmp_path).stdout for command in ("manifest", "coverage", "build"))
    assert "/api/a" in printed
    assert not set(printed) & {"\x1b", "\u202e"}


def test_a_file_name_that_is_not_utf8(tmp_path, shop):
    try:
        folder = tmp_path / os.fsdecode(b"caf\xe9")
        folder.mkdir()
    except OSError:
        pytest.skip("the file system takes only UTF-8 names")
    shutil.copy(shop, folder)
    assert invoke("build", folder / "shop.har", folder / "out", "--json", cwd=tmp_path).json["name"] == "shop"


@needs_shared
@pytest.mark.parametrize("har", sorted(PUBLIC_HARS.glob("*.har")), ids=lambda path: path.stem)
def test_a_public_har_builds_or_is_refused_with_counts_and_advice(tmp_path, har):
    done = invoke("build", har, "out", "--json", cwd=tmp_path, status=None)
    assert "fault in reapipe" not in done.stdout + done.stderr
    if done.status == 0:
        assert done.json["tool_count"] > 0
        assert done.json["state"]["served"]
        return
    assert (done.status, done.stdout) == (1, "")
    assert not (tmp_path / "out").exists()
    assert re.search(r"unsupported_target: .* \(\d+\).*\. (Record|Save) ", done.stderr), done.stderr
    if ": manifest: " in done.stderr:
        assert json.loads((PUBLIC_HARS / "expected.json").read_text())[har.name]["json_responses"] <= 1


def test_debugging_shows_a_fault_whose_fallback_to_replay_is_cached(tmp_path, monkeypatch):
    monkeypatch.delenv("REAPIPE_DEBUG", raising=False)
    monkeypatch.setattr("reapipe.learn.learn", lambda *arguments, **options: 1 / 0)
    command = "build", write_shop(tmp_path / "shop.har"), "--cache", "cache"
    assert "REAPIPE_DEBUG=1 shows the traceback" in invoke(*command, cwd=tmp_path).stdout
    monkeypatch.setenv("REAPIPE_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        invoke(*command, cwd=tmp_path)


def test_a_misspelt_command_is_answered_with_the_nearest(tmp_path):
    assert "Did you mean 'build'?" in invoke("biuld", cwd=tmp_path, status=2).stderr
