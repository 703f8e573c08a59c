import json
import re
import shutil

import pytest

from tests.support.commands import coded_calls, doit, invoke, shop_calls, write_shop
from tests.support.har import entry, write_har
from tests.support.needs import by_default
from tests.support.paths import PIPELINES, capture_of

POOR = "This is a poor copy: it reproduces 6 of the capture's 8 API calls (75.0%)."
EXAMPLES = sorted(path.parent.name for path in PIPELINES.glob("*/capture.har.gz"))


@pytest.fixture
def project(tmp_path):
    write_har(tmp_path / "coded.har", *coded_calls())
    write_shop(tmp_path / "shop.har")
    return tmp_path


def test_a_cause_comes_with_its_write_cell_and_expression_and_then_its_consequences(project):
    lines = invoke("check", "coded.har", cwd=project).stdout.splitlines()
    assert re.fullmatch(r' {7}expression  .*"wm".*', lines.pop(8))
    assert lines[:9] == [
        POOR,
        "2 calls differ, from 1 cause. In 1 of them that is only a consequence of an earlier call.",
        "",
        "1. post_items: 2 calls",
        "   #6  GET /api/items/4",
        '     value /code: application "rb", environment "wm"',
        "       fault       #5 POST /api/items: it wrote a wrong items.code",
        "       cell        items[4].code",
        "   Consequences in record 7.",
    ]


def test_one_fault_is_told_once_however_many_calls_show_it(project):
    write_har(project / "long.har", *coded_calls(), *coded_calls()[-2:] * 50)
    long, short = (invoke("check", name, cwd=project).stdout for name in ("long.har", "coded.har"))
    assert "1. post_items: 102 calls\n" in long
    assert "Consequences in records 7-107.\n" in long
    assert long.count("\n") == short.count("\n")


def test_the_document_has_every_step_and_cause(project):
    found = invoke("check", "coded.har", "--json", cwd=project).json
    (cause,) = found["causes"]
    assert (found["version"], cause["tools"], cause["records"], cause["consequences"]) == (1, ["post_items"], [6], [7])
    assert [step["ordinal"] for step in found["steps"] if step["differences"]] == [6, 7]
    assert found["reproduction"]["tools"]["get_items"] == {"calls": 3, "reproduced": 2, "replays": 0}
    assert found["reproduction"]["inexact"] == {"post_items": 6}


def test_only_a_missed_floor_fails(project):
    invoke("check", "coded.har", "--at-least", "75", cwd=project)
    done = invoke("check", "coded.har", "--at-least", "75.1", "--show", "0", cwd=project, status=1)
    assert "75.00% of its calls, below 75.1%" in done.stderr
    assert done.stdout.startswith(POOR)
    assert ("Not shown: 1 cause." in done.stdout, "post_items" in done.stdout) == (True, False)


def test_a_faithful_copy_gets_one_line_and_no_warning(project):
    assert invoke("check", "shop.har", cwd=project).stdout == (
        "The copy reproduces 6 of the capture's 6 API calls (100.0%).\n"
    )
    assert "poor" not in invoke("build", "shop.har", cwd=project).stdout.replace(str(project), "")


def test_the_copy_is_judged_as_it_is_served(project):
    write_har(project / "brief.har", *shop_calls()[:4])
    assert "3 of the capture's 4" in (text := invoke("check", "brief.har", cwd=project).stdout)
    assert "the tool is not served" in text
    assert "4 of the capture's 4" in invoke("check", "brief.har", "--writes", "inferred", cwd=project).stdout
    assert "4 of the capture's 4" in invoke("build", "brief.har", "--writes", "inferred", cwd=project).stdout
    assert "4 of the capture's 4" in invoke("check", "build/brief", cwd=project).stdout


def test_replays_are_counted_apart(project):
    invoke("build", "shop.har", cwd=project)
    (project / "build/shop/envs/shop/state.json").unlink()
    own = invoke("check", "build/shop", "--json", cwd=project).json["reproduction"]
    assert own["replays"] == own["reproduced"] > 0
    assert (
        f"{own['replays']} of them only by replaying a recording." in invoke("check", "build/shop", cwd=project).stdout
    )


def test_every_account_of_a_poor_copy_leads_with_the_figure(project):
    built = invoke("build", "coded.har", cwd=project).stdout
    assert built.splitlines()[1] == POOR
    assert "Writes: 1 served (1 inexact), 0 withheld.\n  inexact: post_items\n" in built
    assert re.search(r"^warning \(poor-copy\): .*`reapipe check`", built, re.MULTILINE)
    assert (project / "build/coded/README.md").read_text().splitlines()[2] == POOR
    assert invoke("explain", "coded.har", "get_*", cwd=project).stdout.startswith(f"# {POOR}\n")
    coverage = invoke("coverage", "coded.har", cwd=project).stdout
    assert coverage.startswith(f"{POOR}\n")
    assert re.search(r"get_items +state +reproduces 2 of 3 ", coverage)
    assert re.search(r"post_items +inexact +reproduces 2 of 2 .* differs in record 6", coverage)


@pytest.mark.integration
def test_doit_checks_each_environment_and_its_table_names_the_poor_ones(project):
    invoke("init", cwd=project)
    for name in ("coded.har", "shop.har"):
        shutil.copy(project / name, project / "pipelines")
    table = doit("build", cwd=project).stdout
    assert re.search(r"^coded +changed +6 of 8 \(75.0%\), poor +0 +3 +1 ", table, re.MULTILINE)
    assert re.search(r"^shop +changed +6 of 6 \(100.0%\) +0 +3 +0 ", table, re.MULTILINE)
    assert "warning (poor-copy): Under 80%: coded." in table
    assert f"coded:\n{invoke('check', 'coded', cwd=project).stdout}" in doit("check", cwd=project).stdout
    rows = doit("check", "json=1", cwd=project).json["environments"]
    assert [(row["label"], len(row["causes"])) for row in rows] == [("coded", 1), ("shop", 0)]


def test_a_build_survives_a_fault_in_judging_and_says_so(project, monkeypatch):
    monkeypatch.delenv("REAPIPE_DEBUG", raising=False)
    monkeypatch.setattr("reapipe.compare.checking.tally", lambda verdicts: 1 / 0)
    report = invoke("build", "shop.har", "--json", "--cache", "own", cwd=project).json
    assert report["reproduction"] is None
    assert "not-judged" in {warning["code"] for warning in report["warnings"]}
    assert "has not been checked" in (project / "build/shop/README.md").read_text()


def test_captured_text_cannot_drive_the_terminal(project):
    odd = "\x1b[31m\u202e\nforged"
    calls = json.loads(json.dumps(coded_calls(code=odd)).replace("code", json.dumps(json.dumps(odd))[3:-3]))
    write_har(project / "odd.har", *calls, entry("GET", "http://127.0.0.1:8000/api/items/1?x=%0Aforged", {"id": 1}))
    text = invoke("check", "odd.har", cwd=project).stdout
    assert re.search(r"value /\S+forged", text)
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e]|^forged", text, re.MULTILINE)


@pytest.mark.parametrize(("source", "words"), [("absent.har", "inspect"), (".", "is not a bundle")])
def test_a_bad_source_is_refused(project, source, words):
    assert words in invoke("check", source, cwd=project, status=1).stderr


@pytest.mark.parametrize("example", by_default(EXAMPLES, "json-graphql-server", "meilisearch"))
@pytest.mark.integration
def test_every_command_gives_the_same_figure(example, tmp_path):
    capture = capture_of(example)
    built = invoke("build", capture, "bundle", "--json", cwd=tmp_path).json["reproduction"]
    assert built["calls"] > 0
    assert invoke("check", capture, "--json", cwd=tmp_path).json["reproduction"] == built
    coverage = invoke("coverage", "bundle", "--json", cwd=tmp_path).json
    score = invoke("compare", "bundle", "--probe", capture, "--json", cwd=tmp_path).json["score"]
    assert coverage["reproduction"] == built
    assert (coverage["replayed"], coverage["calls"]) == (built["reproduced"], built["calls"])
    assert (score["agreed"], score["steps"]) == (built["reproduced"], built["calls"])

    figure = f"reproduces {built['reproduced']} of the capture's {built['calls']} API calls"
    invoke("report", "bundle", "--tasks", "0", cwd=tmp_path)
    assert figure in (tmp_path / "report.html").read_text(encoding="utf-8").replace("&#39;", "'")
    assert figure in (tmp_path / "bundle/README.md").read_text(encoding="utf-8")
    assert figure in invoke("explain", "bundle", cwd=tmp_path).stdout.splitlines()[0]
