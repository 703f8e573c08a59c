"""Growing a start state."""

from collections import Counter, defaultdict
from functools import cache

import pytest

import reapipe
from tests.support.commands import contents, invoke, write_shop
from tests.support.commands import reapipe as run
from tests.support.episodes import corpus, names
from tests.support.har import entry, write_har
from tests.support.paths import ROOT, capture_of


@cache
def grown(application, rows=600):
    """Each table's rows by their ids."""
    state = corpus(application).starting_from(grow=rows).start().dump()["rea_state"]
    tables, found = {kind["collection_template"]: kind["table"] for kind in state["types"]}, defaultdict(dict)
    for entity in state["entities"]:
        assert not entity.get("dangling")
        found[tables[entity["type"]]][entity["id"]] = entity["fields"]
    return found


def test_it_has_so_many_rows_and_each_under_the_right_parent():
    tables = grown("gitea")
    assert sum(map(len, tables.values())) == 600
    numbers = defaultdict(list)
    for issue in tables["issues"].values():
        numbers[issue["repository"]].append(issue["number"])
        assert {tables["labels"][str(label)]["@repo"] for label in issue["labels"]} <= {issue["repository"]}
    assert all(held == list(range(1, len(held) + 1)) for held in numbers.values())
    assert len(set(map(len, numbers.values()))) > 4


def test_times_are_spread_and_in_order():
    tables = grown("gitea")
    for issue in tables["issues"].values():
        assert tables["repos"][str(issue["repository"])]["created_at"] <= issue["created_at"] <= issue["updated_at"]
        assert (issue["state"] == "closed") == bool(issue["closed_at"])
        assert not issue["closed_at"] or issue["created_at"] <= issue["closed_at"]
    assert len({issue["created_at"][:7] for issue in tables["issues"].values()}) >= 12


def test_names_differ_and_enums_keep_their_proportions():
    tables = grown("gitea")
    for table, column in (("repos", "name"), ("users", "login"), ("users", "email"), ("issues", "title")):
        assert max(Counter(row[column] for row in tables[table].values()).values()) == 1
    assert all(user["login"] == user["username"] for user in tables["users"].values())
    closed = [issue["state"] == "closed" for issue in tables["issues"].values()]
    assert sum(closed[17:]) / len(closed[17:]) == pytest.approx(sum(closed[:17]) / 17, abs=0.1)


@pytest.mark.integration
def test_a_fixed_vocabulary_stays_and_a_slug_follows_its_title():
    tables = grown("ghost")
    assert len(tables["tiers"]) == 2
    assert len({post["slug"] for post in tables["posts"].values()}) == len(tables["posts"]) > 100
    assert all(post["primary_author"] in post["authors"] for post in tables["posts"].values())


def test_the_users_rows_are_the_examples(tmp_path, folder):
    capture, data = write_shop(tmp_path / "shop.har"), folder(items_csv="name\nquill\nwax\nseal\n")
    items = reapipe.load(capture, start_data=data, grow=30).start().call("get_items").body
    assert len(items) == 30
    assert {item["name"].split("-")[0] for item in items} == {"quill", "wax", "seal"}


@pytest.mark.integration
def test_every_process_grows_the_same(tmp_path):
    write_shop(tmp_path / "shop.har")
    for seed, zone in (("1", "UTC+12"), ("2", "UTC-12")):
        options = ("--grow", 200, "--cache", f"cache{seed}")
        run("build", "shop.har", seed, *options, cwd=tmp_path, env={"PYTHONHASHSEED": seed, "TZ": zone})
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_frozen_rows_and_their_tasks_outlast_an_added_capture(tmp_path):
    write_shop(tmp_path / "shop.har")
    url, wax = "http://127.0.0.1:8000/api/items", {"id": 4, "name": "wax"}
    calls = entry("POST", url, wax, sent={"name": "wax"}, status=201), entry("GET", f"{url}/4", wax)
    write_har(tmp_path / "more.har", *(call | {"startedDateTime": "2026-06-01T00:00:00Z"} for call in calls))
    invoke("data", "shop.har", "state.json", "--grow", 20, cwd=tmp_path)

    invoke("build", "shop.har", "more.har", "regrown", "--grow", 20, cwd=tmp_path)
    invoke("build", "shop.har", "more.har", "frozen", "--start-data", "state.json", cwd=tmp_path)

    before = reapipe.load(tmp_path / "shop.har", grow=20)
    regrown, frozen = (reapipe.load(tmp_path / name) for name in ("regrown", "frozen"))
    assert names(regrown.start()) != names(before.start()) == names(frozen.start())
    asked = [[task.instruction for task in environment.tasks(5)] for environment in (regrown, before, frozen)]
    assert asked[0] != asked[1] == asked[2]


def test_a_size_that_cannot_be_had(tmp_path):
    write_shop(tmp_path / "shop.har")
    assert "has 2 rows, not 1" in invoke("build", "shop.har", "--grow", 1, cwd=tmp_path).stdout
    with pytest.raises(reapipe.Refusal, match="do not fit"):
        reapipe.load(tmp_path / "shop.har", grow=10**9)


@pytest.mark.integration
@pytest.mark.parametrize("start", [None, 7])
def test_tasks_and_rewards_work_on_ten_thousand_rows(tmp_path, start):
    run("build", capture_of("gitea"), "big", "--grow", 10_000, cwd=tmp_path)
    environment = reapipe.load(tmp_path / "big")
    assert len(environment.start().dump()["rea_state"]["entities"]) == 10_000

    tasks = environment.tasks(100, start=start)

    assert len(tasks) == 100
    for task in tasks:
        episode = environment.start(task=task)
        assert episode.score().reward == 0
        for step in task.solution:
            episode.call(step.tool, step.arguments)
        episode.call("submit_answer", {"answer": task.expected.answer})
        assert episode.score().reward == 1


@pytest.mark.integration
def test_a_stored_list_holds_only_rows_that_refer_back(tmp_path):
    (schema := tmp_path / "schema.toml").write_text("[tables.authors.columns]\nposts.stored = true\n")
    environment = reapipe.load(ROOT / "tests/applications/recordings/keystone/capture.har.gz", schema=schema, grow=200)
    rows = [entity["fields"] for entity in environment.start().dump()["rea_state"]["entities"]]
    authors = [row for row in rows if "email" in row]
    assert sum(bool(author["posts"]) for author in authors) > 4
    for author in authors:
        assert set(author["posts"]) <= {row["id"] for row in rows if row.get("author") == author["id"]}
