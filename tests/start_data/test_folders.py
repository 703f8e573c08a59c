"""A folder with a file for each table, as the start state."""

import json

import pytest

import reapipe
from tests.support.commands import invoke, write_shop
from tests.support.episodes import REPO, corpus, names, shop
from tests.support.paths import ROOT, capture_of

ISSUES = "get_repos_issues_by_owner_repo"
NEW_ISSUE = "post_repos_issues_by_owner_repo"
GARDEN = {"owner": "mara", "repo": "garden"}
OWN = {
    "repos_csv": "name,private\ngarden,TRUE\nshed,no\n",
    "labels_csv": "Name,repo\nbug,shed\nbug,mara/garden\nweeds,garden\n",
    "issues_csv": "title,repository,labels,user,state,created_at\n"
    'Mow the lawn,garden,"bug, weeds",lucia,closed,2031-05-01\n'
    "Oil the door,shed,bug,,,\n"
    "Plant beans,garden,,,,\n",
}


def fields(environment):
    entities = environment.start().dump()["rea_state"]["entities"]
    return {(entity["type"], entity["id"]): entity["fields"] for entity in entities}


def test_a_few_columns_make_whole_rows(gitea, folder):
    episode = gitea.starting_from(folder(**OWN)).start()

    listed = episode.call(ISSUES, GARDEN | {"state": "all"})
    lawn, beans = sorted(listed.body, key=lambda issue: issue["number"])

    assert (lawn["number"], beans["number"]) == (1, 2)
    assert (lawn["user"]["login"], beans["user"]["login"]) == ("lucia", "mara")
    assert (lawn["state"], beans["state"], beans["closed_at"]) == ("closed", "open", None)
    assert lawn["created_at"] == lawn["updated_at"] == lawn["closed_at"] == "2031-05-01T00:00:00Z"
    assert [label["name"] for label in lawn["labels"]] == ["bug", "weeds"]
    assert all("/garden/" in label["url"] for label in lawn["labels"])
    assert not listed.doubts


def test_a_write_goes_on_from_the_ids_and_the_clock(gitea, folder):
    episode = gitea.starting_from(folder(**OWN)).start()
    held = {issue["id"] for issue in episode.call(ISSUES, GARDEN | {"state": "all"}).body}

    new = episode.call(NEW_ISSUE, GARDEN | {"body": {"title": "Rake"}}).body

    assert new["id"] > max(held)
    assert new["number"] == 3
    assert new["created_at"] > "2031-05-01T00:00:00Z"


def test_a_recorded_parent_numbers_on_from_the_users_rows(gitea, folder):
    episode = gitea.starting_from(folder(issues_csv="title,repository\nOnly,storefront\n")).start()
    assert episode.call(NEW_ISSUE, REPO | {"body": {"title": "Next"}}).body["number"] == 2


def test_tokens_that_an_episode_drew_are_not_drawn_again():
    environment, made = corpus("n8n"), set()
    for name in ("one", "two", "three"):
        episode = environment.start()
        made.add(episode.call("post_tags", {"body": {"name": name}}).body["id"])
        document = episode.dump()
        del document["rea_state"]["counters"]
        for entity in document["rea_state"]["entities"]:
            entity["fields"] |= dict.fromkeys({"createdAt", "updatedAt"} & entity["fields"].keys(), "2020-01-01")
        environment = environment.starting_from(document)
    assert len(made) == 3


def test_objects_as_the_api_shows_them(gitea, folder):
    recorded = gitea.start()
    shown = {
        "issues": (ISSUES, REPO | {"state": "all"}),
        "labels": ("get_repos_labels_by_owner_repo", REPO),
    }
    bodies = {table: recorded.call(*call).body for table, call in shown.items()}

    own = gitea.starting_from(folder(**{f"{table}_json": json.dumps(body) for table, body in bodies.items()}))

    assert {table: own.start().call(*call).body for table, call in shown.items()} == bodies
    assert "start-computed" not in [notice.code for notice in own.served.own_start.notices]


@pytest.mark.parametrize("form", ["csv", "json", "state.json"])
@pytest.mark.parametrize(
    "application", ["gitea", *(pytest.param(one, marks=pytest.mark.integration) for one in ("kinto", "jupyter"))]
)
def test_what_is_written_reads_back(tmp_path, application, form):
    out, options = (form, ()) if "." in form else ("data", ("--format", form))
    invoke("data", capture_of(application), out, *options, cwd=tmp_path)

    assert fields(corpus(application).starting_from(tmp_path / out)) == fields(corpus(application))
    assert "already there" in invoke("data", capture_of(application), out, cwd=tmp_path, status=1).stderr


def test_a_written_cell_is_no_formula(tmp_path):
    capture = write_shop(tmp_path / "shop.har", first="=1+1")
    invoke("data", capture, "data", cwd=tmp_path)

    assert ",'=1+1" in (tmp_path / "data/items.csv").read_text("utf-8-sig")
    assert names(reapipe.load(capture, start_data=tmp_path / "data").start()) == ["=1+1", "ink"]


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t"), ("utf-8-sig", ";")]
)
def test_a_file_that_excel_saved(folder, encoding, delimiter):
    saved = 'id|name\r\n7|"Crème, brûlée; 2"\r\n|007\r\n|\r\n'.replace("|", delimiter).encode(encoding)
    items = shop().starting_from(folder(items_csv=saved)).start().call("get_items").body
    assert items == [{"id": 7, "name": "Crème, brûlée; 2"}, {"id": 8, "name": "007"}]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"isues_csv": "title\n"}, "isues.csv: Unknown table 'isues'. Did you mean 'issues'?"),
        ({"issues_csv": "titel\nA\n"}, "issues.csv:1: Unknown column 'titel'. Did you mean 'title'?"),
        (
            {"issues_csv": 'title,repository\n"A\nB",storefront\nC,storefrnt\n'},
            "issues.csv:4: repository: Unknown row of repos 'storefrnt'. Did you mean 'storefront'?",
        ),
        ({"issues_csv": "title\nA\n"}, "issues.csv:2: A row of issues needs its repository"),
        ({"issues_csv": "title,repository\nB,null\n"}, "issues.csv:2: A row of issues needs its repository"),
        ({"labels_json": '[{"name": "a", "repo": ""}]'}, "labels.json:1: A row of labels needs its repo"),
        (
            {"issues_csv": "title,repository,labels\nA,storefront,tax\n"},
            "issues.csv:2: labels: 'tax' is among the labels of 'billing-api', not of 'storefront'",
        ),
        ({"repos_csv": "name;size\na;2.5\nb;1,234\n"}, "repos.csv:3: size mixes 1,234 with 2.5 on line 2."),
        ({"repos_csv": "name\tsize\na\t2\nb\t1,234\n"}, "repos.csv:3: size: 1,234 is unclear. Write 1234 or 1.234."),
        ({"issues_csv": "repository,number\n1,4\n2,4\n1,4\n"}, "issues.csv:4: Another row has the same number"),
        ({"repos_csv": "name,private\na,maybe\n"}, 'repos.csv:2: private takes true or false, not "maybe".'),
        ({"repos_csv": "name,created_at\na,1/2/24\n"}, "repos.csv:2: created_at takes a time"),
        ({"repos_csv": "id,name\n1,a\n1,b\n"}, "repos.csv:3: Another row has the id '1'."),
        ({"repos_csv": "name\nshed\nshed\n"}, "repos.csv:3: Another row has the same name"),
        ({"repos_csv": "id,name\n1,a,b\n"}, "repos.csv:2: The cell 'b' is under no heading."),
        ({"repos_csv": 'id,name\n1,"a\n'}, "repos.csv:2: It is not CSV"),
        ({"repos_csv": ""}, "repos.csv:1: It is empty."),
        ({"repos_json": '[\n{"name": "a",\n "privat": true}]'}, "repos.json:3: Unknown column 'privat'. Did you"),
        ({"repos_json": '[\n{"name": "a",\n "size": "big"}]'}, "repos.json:3: size takes a number"),
        ({"repos_json": '[\n{"name": }]'}, "repos.json:2: It is not JSON"),
        ({"repos_json": "[\n3]"}, "repos.json:2: A row must be an object"),
        ({"repos_json": "[]", "repos_csv": ""}, "repos.json: repos.csv already holds the rows of repos."),
        ({"notes_txt": ""}, "It has no .csv or .json file."),
    ],
)
def test_a_mistake_has_its_file_line_and_cause(gitea, folder, files, said):
    with pytest.raises(reapipe.Refusal) as refused:
        gitea.starting_from(folder(**files))
    assert said in refused.value.cause


def test_decimal_commas(gitea, folder):
    own = gitea.starting_from(folder(repos_csv="name;size\na;2,5\nb;1,234\n"))
    assert sorted(repo["size"] for repo in own.start().call("get_user_repos").body) == [1.234, 2.5]


def test_a_null_that_no_example_has_is_left_out(gitea, folder):
    data = folder(repos_csv="name\ngarden\n", issues_csv="id,number,title,repository,user\nnull,null,A,null,null\n")
    (issue,) = gitea.starting_from(data).start().call(ISSUES, GARDEN).body
    assert (issue["number"], issue["user"]["login"]) == (1, "mara")


def test_a_null_parent_in_a_state_document(gitea):
    document = gitea.start().dump()
    issue = next(entity for entity in document["rea_state"]["entities"] if "repository" in entity["fields"])
    issue["fields"]["repository"] = None
    with pytest.raises(ValueError, match="needs its repository"):
        gitea.starting_from(document)


def test_only_a_key_leads_to_another_parents_row(gitea, folder):
    labels = "id,name,repo\n1,tax,billing-api\n2,vat,billing-api\n3,2,storefront\n"
    data = folder(labels_csv=labels, issues_csv='title,repository,labels\nA,storefront,"1, 2"\n')
    (issue,) = gitea.starting_from(data).start().call(ISSUES, REPO).body
    assert {label["id"] for label in issue["labels"]} == {1, 3}


def test_a_computed_cell_that_differs_is_named_once(tmp_path, folder):
    data = folder(
        issues_csv="title,repository,assignees,assignee,comments\n"
        "A,storefront,jonas,jonas,0\nB,storefront,,jonas,\nC,storefront,,lucia,0\n",
        labels_json='[{"name": "a", "repo": 1,\n "url": "elsewhere"}]',
    )

    warnings = invoke("build", capture_of("gitea"), "--start-data", data, "--json", cwd=tmp_path).json["warnings"]

    assignee, url = (warning["message"] for warning in warnings if warning["code"] == "start-computed")
    assert assignee == "issues.csv:3: `assignee` is not kept as given, since issues computes it: first(row.assignees)"
    assert url.startswith("labels.json:2: `url` ")


def test_a_computed_field_of_a_state_document(gitea):
    document = gitea.start().dump()
    next(one for one in document["rea_state"]["entities"] if "repository" in one["fields"])["fields"]["comments"] = 99
    (notice,) = gitea.starting_from(document).served.own_start.notices
    assert "`comments` is not kept" in notice.message


@pytest.mark.integration
def test_a_number_that_refers_to_a_text_key_stays_a_number(tmp_path):
    capture = ROOT / "tests/applications/recordings/wagtail/capture.har.gz"
    invoke("data", capture, "data", cwd=tmp_path)
    assert fields(reapipe.load(capture, start_data=tmp_path / "data")) == fields(reapipe.load(capture))


@pytest.mark.integration
def test_an_empty_key_names_the_root_folder(tmp_path):
    invoke("data", capture_of("jupyter"), "data", "--grow", 300, cwd=tmp_path)
    grown, own = corpus("jupyter").starting_from(grow=300), corpus("jupyter").starting_from(tmp_path / "data")
    listed = [one.start().call("get_contents_by_path", {"path": ""}).body["content"] for one in (grown, own)]
    assert fields(own) == fields(grown)
    assert listed[0] == listed[1] != []


def test_one_table_is_no_state_document(folder):
    with pytest.raises(reapipe.Refusal, match="name the folder that holds it"):
        shop().starting_from(folder(items_csv="name\nwax\n") / "items.csv")


def test_a_mistake_in_a_state_document(tmp_path):
    document = shop().start().dump()
    document["rea_state"]["entities"][1]["fields"]["nmae"] = "nib"
    (file := tmp_path / "state.json").write_text(written := json.dumps(document, indent=1))
    line = written[: written.index("nmae")].count("\n") + 1

    with pytest.raises(reapipe.Refusal, match=rf"state.json:{line}: Unknown column 'nmae'. Did you mean 'name'"):
        shop().starting_from(file)
