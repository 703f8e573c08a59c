"""A lock file keeps names as captures are added."""

import codecs
import tomllib

import pytest

import reapipe
from tests.support.commands import contents, doit, invoke, shop_calls
from tests.support.har import ORIGIN, entry, write_har

ITEMS = [{"id": 1, "sku": "pen-s", "name": "Pen"}, {"id": 2, "sku": "ink-s", "name": "Ink"}]
SHOP = shop_calls(ORIGIN)


def flag(name):
    return entry("GET", f"/api/flags/{name}", {"enabled": name == "dark", "share": len(name)})


class Project:
    def __init__(self, folder):
        self.folder, self.lock = folder, folder / "app.lock"

    def run(self, command, *captures, options=(), status=0):
        """Each capture is a list of calls."""
        files = [write_har(self.folder / f"{n}.har", *calls).name for n, calls in enumerate(captures)]
        return invoke(command, *files, "--lock", "app.lock", *options, cwd=self.folder, status=status)

    def build(self, *captures, options=()):
        report = self.run("build", *captures, options=("--name", "app", "--json", *options)).json
        self.names = {tool.name: list(tool.input_schema["properties"]) for tool in self.load().tools}
        return report

    def load(self, **options):
        return reapipe.load(self.folder / "build/app", **options)

    def call(self, tool, **arguments):
        return self.load().start().call(tool, arguments).body

    def edit(self, old, new):
        assert old in self.lock.read_text()
        self.lock.write_text(self.lock.read_text().replace(old, new))

    def tables(self):
        return [table.name for table in self.load().served.environment.model.tables]

    def is_settled(self, *captures):
        """Whether another build runs no stage, and one with no cache changes neither the lock nor the bundle."""
        before = self.lock.read_bytes(), contents(self.folder / "build")
        stages = {step["action"] for step in self.build(*captures)["stages"]}
        told = self.build(*captures, options=("--cache", "empty"))["lock"]
        is_same = before == (self.lock.read_bytes(), contents(self.folder / "build"))
        return is_same and stages == {"cached"} and not (told["not_kept"] or any(told["added"].values()))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def losses(report):
    tools = (loss for loss in report["lock"]["not_kept"] if loss["kind"] == "tool")
    return {loss["name"]: (loss["reason"], *loss["successors"]) for loss in tools}


def test_a_build_makes_the_lock_and_the_next_has_nothing_to_do(project):
    added = project.build(SHOP)["lock"]["added"]
    assert added == {"tools": ["get_items", "get_items_by_id", "post_items"], "arguments": [], "tables": ["items"]}
    assert tomllib.loads(project.lock.read_text())["tools"]["get_items_by_id"] == {
        "route": "GET /api/items/{id}",
        "path": {"id": "id"},
        "result": {"select": "select"},
    }
    assert "pen" not in project.lock.read_text()
    assert project.is_settled(SHOP)


def test_only_a_real_build_writes_it(project):
    project.run("check", SHOP)
    planned = project.run("build", SHOP, options=["--dry-run", "--json"]).json
    assert (
        "Would update the lock file app.lock:\n  added 3 tools"
        in project.run("build", SHOP, options=["--dry-run"]).stdout
    )
    assert not project.lock.exists()
    assert project.run("build", SHOP, options=["--json"]).json["files"] == planned["files"]


def test_a_parameter_keeps_its_name_and_lends_it_to_new_routes(project):
    first = [entry("GET", "/api/items", ITEMS), entry("GET", "/api/items/1", ITEMS[0])]
    second = [entry("GET", f"/api/items/{item['sku']}", item) for item in ITEMS]
    second.append(entry("GET", "/api/items/pen-s/reviews", [{"id": 9, "text": "Writes well"}]))
    project.build(first)
    assert project.build(first, second)["lock"]["added"]["tools"] == ["get_items_reviews_by_id"]
    assert project.call("get_items_by_id", id=1) == ITEMS[0]
    assert project.is_settled(first, second)
    assert "get_items_by_sku" in invoke("manifest", "0.har", "1.har", cwd=project.folder).stdout


def test_a_word_that_becomes_a_parameter_can_still_be_called(project):
    first, second = [*SHOP, flag("dark")], [flag("beta"), flag("quiet")]
    project.build(first)
    report = project.build(first, second)
    assert losses(report) == {"get_flags_dark": ("gained-parameter", "get_flags_by_name")}
    assert project.names["get_flags_dark"] == ["select"]
    assert (
        project.call("get_flags_dark")
        == project.call("get_flags_by_name", name="dark")
        == {"enabled": True, "share": 4}
    )
    assert project.is_settled(first, second)
    assert "get_flags_dark" not in [tool.name for tool in project.load(exclude=["get_flags_by_name"]).tools]
    assert project.load(include=["get_flags_dark"]).start().call("get_flags_dark").body["enabled"]


def test_two_tools_that_became_one_share_its_state(project):
    def page(name, text):
        return {"slug": name, "text": text}

    first = [entry("PUT", f"/api/pages/{name}", {"ok": True}, sent={"text": "Hi"}) for name in ("home", "about")]
    first += [entry("GET", f"/api/pages/{name}", page(name, "Hi")) for name in ("home", "about")]
    declared = (
        'capture = "../0.har"\nname = "app"\nlock = "../app.lock"\ntemplates = ["/api/pages/home", "/api/pages/about"]'
    )
    write_har(project.folder / "0.har", *first)
    (project.folder / "pipelines").mkdir()
    (project.folder / "pipelines/app.toml").write_text(f"[[environment]]\n{declared}")
    invoke("build", "app", "--writes", "inferred", cwd=project.folder)
    report = project.build(first, options=("--writes", "inferred"))
    assert losses(report)["put_pages_home"] == ("merged", "put_pages_by_slug")
    episode = project.load().start()
    episode.call("put_pages_home", {"body": {"text": "Welcome"}})
    assert episode.call("get_pages_by_slug", {"slug": "home"}).body == page("home", "Welcome")
    assert episode.call("get_pages_about").body == page("about", "Hi")


def test_a_parameter_that_becomes_words_can_still_be_called(project):
    calls = [*SHOP, flag("dark"), flag("beta")]
    project.build(calls)
    report = project.build(calls, options=["--format-rules-only"])
    assert losses(report) == {"get_flags_by_name": ("lost-parameter", "get_flags_beta", "get_flags_dark")}
    assert [project.call("get_flags_by_name", name=name)["enabled"] for name in ("dark", "beta")] == [True, False]


def test_a_route_that_is_gone_keeps_its_names_for_when_it_returns(project):
    old, new = ([entry("GET", f"/api/{version}/tags", [{"id": 5, version: "red"}])] for version in ("v1", "v2"))
    project.build(SHOP, old)
    text = project.run("build", SHOP, new, options=["--name", "app"]).stdout
    assert "tool get_tags (gone): No capture has GET /api/v1/tags any more." in text
    assert "table tags (gone)" in text
    assert project.is_settled(SHOP, new)
    assert ("get_tags" in project.names, "tags" in project.tables()) == (False, False)
    assert project.build(SHOP, new, old)["lock"]["added"] == {
        "tools": ["get_tags"],
        "arguments": [],
        "tables": ["tags"],
    }
    assert project.call("get_tags") == [{"id": 5, "v1": "red"}]


def test_a_new_argument_does_not_take_the_name_of_an_old_one(project):
    paged, selected = ([entry("GET", f"/api/items?{query}", ITEMS)] for query in ("page[size]=9", "select=all"))
    project.build(paged)
    assert project.build(selected)["lock"]["added"]["arguments"] == ["get_items.query_select"]
    assert project.call("get_items", select="/0/name") == "Pen"
    assert "page_size" in project.names["get_items"]


def test_a_table_keeps_its_name_when_another_route_shows_its_rows(project):
    first = [entry("GET", "/api/favourites", ITEMS)]
    second = [entry("GET", "/api/products", ITEMS), *(entry("GET", f"/api/products/{one['id']}", one) for one in ITEMS)]
    project.build(first)
    project.build(first, second)
    assert project.tables() == ["favourites"]
    project.lock.unlink()
    project.build(first, second)
    assert project.tables() == ["products"]


def test_a_table_keeps_its_name_when_its_rows_move_within_an_answer(project):
    project.build([entry("GET", "/api/items", ITEMS)])
    wrapped = [entry("GET", "/api/items", {"data": ITEMS, "total": 2})]
    assert project.build(wrapped)["lock"]["not_kept"] == []
    assert project.tables() == ["items"]


def test_a_schema_file_speaks_of_the_locked_names(project):
    stock = [*SHOP, entry("GET", "/api/offers", [{"id": 8, "name": "Cap", "until": "June"}])]
    project.build(stock)
    project.edit("[tables.offers]", "[tables.deals]")
    (project.folder / "schema.toml").write_text('tables.items.merge = "deals"')
    for _ in range(2):
        assert project.build(stock, options=["--schema", "schema.toml"])["lock"]["not_kept"] == []
        assert project.tables() == ["items"]


def test_the_main_origin_stays_when_another_has_more_calls(project):
    billing = [entry("GET", f"http://billing.app.test/api/bills/{n}", {"id": n, "sum": n * 7}) for n in range(1, 9)]
    project.build(SHOP)
    report = project.build(SHOP, billing)
    assert (report["lock"]["added"]["tools"], losses(report)) == (["get_billing_bills_by_id"], {})


def test_a_tool_that_a_dialect_replaces_stays(project):
    def tenant(name, titles):
        books = [{"id": n, "title": title} for n, title in enumerate(titles, 1)]
        return [entry("GET", f"/{name}/api/books", books), entry("GET", f"/{name}/api/books/1", books[0])]

    acme, globex = tenant("acme", ["Emma", "Dune"]), tenant("globex", ["Ulysses", "Walden"])
    project.build(acme)
    assert losses(project.build(acme, globex))["get_acme_books"] == ("dialect", "get_books")
    assert "get_acme_books" in project.names
    assert "books" in project.tables()
    assert project.call("get_acme_books") == project.call("get_books", tenant="acme")
    assert project.is_settled(acme, globex)


def test_a_graphql_operation_keeps_its_name_beside_a_namesake(project):
    def query(*fields):
        sent = {"query": f"query Books {{ books {{ id {' '.join(fields)} }} }}", "operationName": "Books"}
        return [entry("POST", "/graphql", {"data": {"books": [{"id": "1"} | {f: f for f in fields}]}}, sent=sent)]

    project.build(query("title"))
    assert losses(project.build(query("title", "year"))) == {}
    project.build(query("title", "year"), query("isbn"))
    assert project.call("books") == {"data": {"books": [{"id": "1", "title": "title", "year": "year"}]}}


def test_names_can_be_edited_and_the_pipeline_file_wins(project):
    project.build(SHOP)
    project.edit("[tools.get_items_by_id]", "[tools.show_item]")
    project.edit('path.id = "id"', 'path.id = "item"  # ours')
    project.edit("[tables.items]", "[tables.stock]")
    project.build(SHOP)
    assert (project.call("show_item", item=2)["name"], project.tables()) == ("ink", ["stock"])
    assert "# ours" in project.lock.read_text()
    declared = 'name = "app"\ncapture = "../0.har"\nlock = "../app.lock"\ntemplates = "/api/items/{number}"'
    (project.folder / "pipelines").mkdir()
    for key in ("show_item", "get_items_by_number"):
        (project.folder / "pipelines/app.toml").write_text(f'[[environment]]\n{declared}\nnames.{key} = "fetch"')
        invoke("build", "app", cwd=project.folder)
        assert project.call("fetch", item=2)["name"] == "ink"


def test_captured_text_stays_text(project):
    calls = [entry("GET", "/api/a%22%5D%0A{b}*/x?%22%0A%5Btools.c%5D%1B%7F=1&=2&%F0%9F%9A%86=3", ITEMS)]
    project.build(calls)
    (tool,) = tomllib.loads(project.lock.read_text())["tools"].values()
    assert set(tool["query"]) == {'"\n[tools.c]\x1b\x7f', "", "🚆"}
    assert project.is_settled(calls)


def test_it_is_read_however_it_was_saved(project):
    project.build(SHOP)
    project.lock.write_bytes(codecs.BOM_UTF16_LE + project.lock.read_text().replace("\n", "\r\n").encode("utf-16-le"))
    before = project.lock.read_bytes(), contents(project.folder / "build")
    project.build(SHOP)
    assert (project.lock.read_bytes(), contents(project.folder / "build")) == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 2", "This reapipe reads version 1"),
        ("[tools.post_items]", "[tools.Post-Items]", "would reject the tool name"),
        ("[tables.items]", '[tables."a.b"]', "cannot name a table"),
        ('route = "POST /api/items"', 'rout = "POST /api/items"', "Did you mean 'route'?"),
        ('route = "POST /api/items"', 'route = "/api/items"', "is no route"),
        ('route = "POST /api/items"', 'route = "GET /api/items/{n}"', "has the route of get_items_by_id"),
        ('path.id = "id"', 'path.ids = "id"', "Did you mean 'id'?"),
        ('path.id = "id"', 'path.id = "the id"', "would reject the argument"),
        ('path.id = "id"', "path.id = 7", "Expected `str`"),
        ('path.id = "id"', 'status = "gon"', "Did you mean 'gone'?"),
    ],
)
def test_a_mistake_is_refused_with_its_line(project, old, new, cause):
    project.build(SHOP)
    project.edit(old, new)
    line = project.lock.read_text().splitlines().index(new) + 1
    refusal = project.run("build", SHOP, status=1).stderr
    assert f"app.lock:{line}: " in refusal
    assert cause in refusal


@pytest.mark.parametrize("content", [b"<<<<<<< ours\n", b'[project]\nname = "shop"\n', b"\x00\xff\xfe\x01" * 9])
def test_another_kind_of_file_is_refused_and_left_alone(project, content):
    project.lock.write_bytes(content)
    assert "configuration_invalid: app.lock" in project.run("build", SHOP, status=1).stderr
    assert project.lock.read_bytes() == content


@pytest.mark.integration
def test_doit_writes_a_lock_for_each_environment(tmp_path):
    for name in ("north", "south"):
        write_har(tmp_path / f"pipelines/{name}.har", *shop_calls())
    invoke("init", cwd=tmp_path)
    assert "both have the lock file" in doit("plan", "build", "lock=one.lock", cwd=tmp_path, status=1).stderr
    (file,) = tmp_path.glob("pipelines/*.toml")
    file.write_text('[[environment]]\ncapture = "*.har"\nlock = "{file}.lock"')
    rows = doit("build", "json=1", cwd=tmp_path).json["environments"]
    assert [row["lock"]["added"]["tables"] for row in rows] == [["items"], ["items"]]
    assert len(list(tmp_path.glob("pipelines/*.lock"))) == 2
    assert not doit("build", cwd=tmp_path).ran
