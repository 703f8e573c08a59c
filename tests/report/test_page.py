import shutil
from html.parser import HTMLParser

import pytest

from tests.report.conftest import MARKUP
from tests.support.commands import coded_calls, invoke, shop_calls
from tests.support.har import entry, write_har
from tests.support.paths import GITEA, probes_of
from tests.support.recording import need_chromium


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


def test_the_page_has_every_part_and_each_link_leads_somewhere(recordings, tmp_path):
    done = invoke("report", recordings / "shop.har", "--probe", recordings / "probe.har", cwd=tmp_path)
    assert done.stdout == "report.html\n"
    page = Page(tmp_path / "report.html")
    assert {"table-items", "tool-get_items", "tool-post_items", "tool-delete_items_by_id"} < set(page.values("id"))
    assert {link.removeprefix("#") for link in page.values("href")} - set(page.values("id")) == {"data:,"}
    for words in ("insert new_item into items", "Record next", "50.0%", '"pen"', "<script>", "Solution"):
        assert words in page.text


def tones(path):
    """The colours of a page's meters, and of its tools' sources."""
    classes = [names.split() for names in Page(path).values("class")]
    return [[names[1] for names in classes if names[0] == kind and names[1:]] for kind in ("meter", "pill")]


def test_nothing_is_green_until_a_probe_has_measured_it(tmp_path):
    lost = entry("POST", "http://127.0.0.1:8000/api/notes", {"id": 1}, status=201)
    lost["request"]["bodySize"] = 20
    write_har(tmp_path / "shop.har", *shop_calls(), lost)
    write_har(tmp_path / "probe.har", shop_calls()[0])
    invoke("report", "shop.har", cwd=tmp_path)
    meters, sources = tones(tmp_path / "report.html")
    assert (meters[0], sources.count("plain")) == ("plain", 3)
    assert "good" not in meters + sources
    assert all(words in Page(tmp_path / "report.html").text for words in ("Not measured", "not judged"))

    invoke("report", "shop.har", "--probe", "probe.har", cwd=tmp_path)
    meters, sources = tones(tmp_path / "report.html")
    assert (meters[:2], sources.count("good"), sources.count("plain")) == (["plain", "good"], 1, 2)


def test_a_poor_copy_is_called_one_on_its_page_and_in_the_index(tmp_path):
    write_har(tmp_path / "coded.har", *coded_calls())
    write_har(tmp_path / "shop.har", *shop_calls())
    invoke("report", "coded.har", "shop.har", cwd=tmp_path)
    page, index = Page(tmp_path / "report/coded.html"), Page(tmp_path / "report/index.html")
    assert "This is a poor copy: it reproduces 6 of the capture's 8 API calls (75.0%)." in page.text
    assert "writes are served, 1 inexactly" in page.text
    assert tones(tmp_path / "report/coded.html")[0][0] == "poor"
    assert (index.text.count("poor copy"), "6/8" in index.text, "6/6" in index.text) == (1, True, True)


def test_captured_text_stays_text(recordings, tmp_path):
    invoke("report", recordings / "odd.har", "--probe", recordings / "probe.har", cwd=tmp_path)
    page = Page(tmp_path / "report.html")
    assert "<img src=x onerror=alert(1)>" in page.text
    assert not {"script", "img"} & {tag for tag, _ in page.tags}
    assert not [name for _, attributes in page.tags for name in attributes if name.startswith(("on", "src"))]


def test_a_bundle_has_the_report_of_its_capture(recordings, tmp_path):
    invoke("build", recordings / "shop.har", "bundle", cwd=tmp_path)
    invoke("report", "bundle", "-o", "one.html", cwd=tmp_path)
    invoke("report", recordings / "shop.har", "-o", "new/other.html", cwd=tmp_path)
    assert (tmp_path / "one.html").read_bytes() == (tmp_path / "new/other.html").read_bytes()


def test_a_bundle_without_a_state_says_that_it_replays(recordings, tmp_path):
    invoke("build", recordings / "shop.har", "bundle", cwd=tmp_path)
    next((tmp_path / "bundle").rglob("state.json")).unlink()
    invoke("report", "bundle", cwd=tmp_path)
    page = Page(tmp_path / "report.html")
    assert "every tool replays" in page.text
    assert "tool-post_items" in page.values("id")
    assert "has no state" in invoke("explain", "bundle", cwd=tmp_path, status=1).stderr


def test_many_captures_get_an_index_and_a_bad_one_fails_alone(recordings, tmp_path):
    invoke("init", cwd=tmp_path)
    for name in ("shop.har", "index.har"):
        shutil.copy(recordings / "shop.har", tmp_path / "pipelines" / name)
    (tmp_path / "pipelines" / "broken.har").write_text("{")
    assert "broken: inspect" in invoke("report", cwd=tmp_path, status=1).stderr
    assert {path.name for path in (tmp_path / "report").iterdir()} == {"index.html", "index-2.html", "shop.html"}
    index = Page(tmp_path / "report" / "index.html")
    assert {"shop.html", "index-2.html"} < set(index.values("href"))
    assert "broken" in index.text
    assert "index.html" in Page(tmp_path / "report" / "shop.html").values("href")


@pytest.mark.parametrize("out", ["notes.txt", "notes.txt/report.html", "."])
def test_nothing_but_an_earlier_report_is_replaced(recordings, tmp_path, out):
    (tmp_path / "notes.txt").write_text("mine")
    assert "--out" in invoke("report", recordings / "shop.har", "-o", out, cwd=tmp_path, status=1).stderr
    for _ in range(2):
        invoke("report", recordings / "shop.har", cwd=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"notes.txt", "report.html"}
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.fixture
def tab():
    """A Chromium tab, which must fetch nothing but pages and log no error."""
    chromium, trouble = need_chromium(), []
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        tab = browser.new_page()
        tab.on("request", lambda request: request.resource_type == "document" or trouble.append(request.url))
        tab.on("console", lambda message: trouble.append(message.text))
        yield tab
    assert trouble == []


@pytest.mark.integration
def test_no_name_in_the_diagram_overprints_another_text_or_leaves_its_box(tab, tmp_path):
    names = "workflow_mementos", "mmmmmmmmmmmmmmmmms", "customer_subscription_items", "customer_subscription_plans"
    rows = [
        [{"id": 10 * place + n, f"{name}_label": f"{name} {n}"} for n in (1, 2)] for place, name in enumerate(names)
    ]
    write_har(
        tmp_path / "long.har", *(entry("GET", f"/api/{name}", its) for name, its in zip(names, rows, strict=True))
    )
    invoke("report", "long.har", cwd=tmp_path)
    tab.goto((tmp_path / "report.html").as_uri())
    faults = """boxes => boxes.flatMap(box => {
        const texts = [...box.querySelectorAll('text')], width = box.querySelector('rect').getBBox().width;
        const meet = (a, b) =>
            a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
        return texts.filter(text => text.getBBox().x + text.getBBox().width > width
            || texts.some(other => other != text && meet(text.getBBox(), other.getBBox())))
            .map(text => text.textContent);
    })"""
    assert tab.locator(".box").evaluate_all(faults) == []
    titles = {"workflow_mementos", "mmmmmmmmmmmmmmmmms", "customer_s…tion_items", "customer_s…tion_plans"}
    assert set(tab.locator(".box .name").all_text_contents()) == titles


@pytest.mark.integration
def test_chromium_shows_the_report(tab, tmp_path):
    invoke("report", GITEA, *(f"--probe={probe}" for probe in probes_of("gitea")), cwd=tmp_path)
    tab.goto((tmp_path / "report.html").as_uri())
    assert not tab.locator("#table-issues").is_visible()
    tab.locator(".diagram a[href='#table-issues']").click()
    tab.locator("#table-issues").get_by_text("labels -> [labels]").wait_for()

    tab.locator(".tool summary", has_text="POST").first.click()
    assert "answer 20" in tab.locator(".tool[open] .code").first.inner_text()
    spill = """boxes => boxes.filter(box => [...box.querySelectorAll('text')].some(text =>
        text.getBBox().x + text.getBBox().width > box.querySelector('rect').getBBox().width)).length"""
    assert tab.locator(".box").evaluate_all(spill) == 0
    tab.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    for width in (1280, 390):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.integration
def test_chromium_shows_differences_side_by_side_and_markup_as_text(tab, recordings, tmp_path):
    invoke("report", recordings / "shop.har", recordings / "odd.har", cwd=tmp_path)
    tab.goto((tmp_path / "report" / "index.html").as_uri())
    tab.get_by_role("link", name="odd").click()
    tab.wait_for_url("**/odd.html")
    assert (tab.title(), tab.locator("script, img").count()) == ("odd · reapipe", 0)

    invoke("report", recordings / "shop.har", "--probe", recordings / "probe.har", cwd=tmp_path)
    tab.goto((tmp_path / "report.html").as_uri())
    theirs, ours = tab.locator(".theirs"), tab.locator(".ours")
    assert (MARKUP[:23] in theirs.inner_text(), ours.inner_text()) == (True, '"pen"')
    left, right = theirs.bounding_box(), ours.bounding_box()
    assert (left["y"], left["x"] < right["x"]) == (right["y"], True)


def test_start_data_is_mentioned_where_there_is_some(recordings, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    said = "Tables are shown as recorded. Episodes begin in start data, with these rows: items 30."
    for options in ((), ("--grow", 30)):
        invoke("report", recordings / "shop.har", "--tasks", 0, *options, cwd=tmp_path)
        explained = invoke("explain", recordings / "shop.har", *options, cwd=tmp_path).stdout
        assert (said in Page(tmp_path / "report.html").text) == (said in explained) == bool(options)
