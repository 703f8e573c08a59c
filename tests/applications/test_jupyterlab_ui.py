"""A casual recording: the browser's own HAR of someone tidying files in JupyterLab, static files and polling included.

REAPIPE_IDLE_SECONDS=12 makes it last some minutes, as a person's would.
"""

import os
import sys

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from reapipe.model.exchange import Body, Request
from reapipe.pipeline.sources import resolve
from tests.applications.jupyter import Jupyter
from tests.support.recording import entries

pytestmark = [pytest.mark.integration, pytest.mark.live]

IDLE_SECONDS = float(os.environ.get("REAPIPE_IDLE_SECONDS", "1"))


class FileBrowser:
    def __init__(self, page):
        self.page = page
        self.listing = page.locator("#filebrowser .jp-DirListing-content")

    def item(self, name):
        return self.listing.locator(".jp-DirListing-itemText").get_by_text(name, exact=True)

    def idle(self):
        self.page.wait_for_timeout(IDLE_SECONDS * 1000)

    def enter(self, folder):
        self.item(folder).dblclick()
        self.item(folder).wait_for(state="detached")
        self.idle()

    def go_home(self):
        self.page.locator("#filebrowser .jp-BreadCrumbs-home").click()
        self.item("README.md").wait_for()

    def choose(self, command, on):
        self.item(on).click(button="right")
        self.page.locator(f".lm-Menu [data-command='filebrowser:{command}']").first.click()

    def type_name(self, name):
        editor = self.listing.locator("input.jp-DirListing-editor")
        editor.fill(name)
        editor.press("Enter")
        self.item(name).wait_for()
        self.idle()

    def create(self, kind, name, beside):
        self.choose(f"create-new-{kind}", beside)
        self.type_name(name)

    def rename(self, old, new):
        self.choose("rename", old)
        self.type_name(new)

    def delete(self, name):
        self.choose("delete", name)
        self.page.locator(".jp-Dialog button.jp-mod-accept").click()
        self.item(name).wait_for(state="detached")
        self.idle()


@pytest.fixture(scope="module")
def har(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jupyter")
    har = folder / "jupyterlab-ui.har"
    with Jupyter(folder) as jupyter, browser.new_context(record_har_path=har, record_har_content="embed") as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.goto(f"{jupyter.url}/lab?token={jupyter.token}")
        files = FileBrowser(page)
        files.item("README.md").wait_for()
        files.idle()
        files.enter("data")
        files.go_home()
        files.create("file", "shopping.txt", beside="todo.txt")
        files.create("directory", "drafts", beside="todo.txt")
        files.rename("setup.py", "install.py")
        files.enter("notes")
        files.create("file", "wednesday.md", beside="monday.md")
        files.rename("ideas.txt", "plans.txt")
        files.delete("tuesday.md")
        files.go_home()
        files.delete("shopping.txt")
        files.enter("analysis")
        files.go_home()
        files.item("README.md").dblclick()
        page.get_by_text("Measurements and notes.").wait_for()
        files.idle()
    return har


@pytest.fixture(scope="module")
def call(har):
    """Make an HTTP call as a tool call, through an MCP client of `reapipe serve` with no options."""
    catalog = resolve(har).catalog
    client = Client(
        StdioServerParameters(
            command=sys.executable, args=["-m", "reapipe", "serve", str(har), "--stdio"], env=dict(os.environ)
        )
    )

    def call(method, path, sent=None):
        body = Body("json", sent, "application/json") if sent else Body()
        tool = catalog.arguments(Request(method, f"/api/contents/{path}".rstrip("/"), body=body))
        assert tool, f"no tool takes {method} {path}"
        result = portal.call(client.call_tool, *tool)
        assert not result.is_error, result.content
        assert result.structured_content["status"] < 300
        return result.structured_content.get("body")

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield call


def names(call, folder):
    return {entry["name"] for entry in call("GET", folder)["content"]}


def test_the_recording_is_raw(har):
    urls = [entry["request"]["url"] for entry in entries(har)]
    assert sum("/static/" in url for url in urls) > 20
    assert sum("/api/sessions" in url for url in urls) > 2


def test_folders_list_what_was_there_before_the_recording_changed_it(call):
    assert names(call, "notes") == {"monday.md", "tuesday.md", "ideas.txt"}
    assert names(call, "analysis") == {"rainfall.ipynb", "storms.ipynb"}


@pytest.mark.parametrize("folder", ["", "data"])
def test_a_file_is_created_renamed_and_deleted(call, folder):
    before = names(call, folder)
    made = call("POST", folder, {"path": folder, "type": "file", "ext": ".txt"})
    assert names(call, folder) == before | {made["name"]} != before
    renamed = f"{folder}/snow.txt".lstrip("/")
    call("PATCH", made["path"], {"path": renamed})
    assert names(call, folder) == before | {"snow.txt"}
    call("DELETE", renamed)
    assert names(call, folder) == before
