"""Mailpit, recorded through its web interface only. Then that interface runs on the copy."""

import re
from pathlib import Path

import pytest

from tests.applications.mailpit import MESSAGES, Mailpit
from tests.support.recording import calls, need_chromium, record
from tests.support.serving import serving

pytestmark = [pytest.mark.integration, pytest.mark.live]

SUBJECTS = [subject for _, _, subject, _, _ in reversed(MESSAGES)]


@pytest.fixture(scope="module")
def mailpit(tmp_path_factory):
    with Mailpit(tmp_path_factory.mktemp("mailpit")) as application:
        yield application


@pytest.fixture(scope="module")
def har(mailpit):
    need_chromium()
    scenario, har = mailpit.folder / "scenario.json", mailpit.folder / "mailpit-ui.har"
    text = Path(__file__).with_name("mailpit-ui.json").read_text()
    scenario.write_text(text.replace("http://127.0.0.1:8025", mailpit.url))
    result = record(scenario, "-o", har)
    assert result.returncode == 0, result.stderr
    return har


@pytest.fixture(scope="module")
def copy(har):
    with serving(har, "--http") as server:
        yield server


@pytest.fixture
def page(browser, mailpit, copy):
    """Mailpit's own pages and scripts, with every API call sent to the copy."""

    def divert(route):
        route.fulfill(response=route.fetch(url=route.request.url.replace(mailpit.url, copy.url)))

    copy.data("data/reset")
    with browser.new_context() as context:
        context.route("**/api/**", divert)
        context.route_web_socket("**/api/events", lambda silent: None)
        page = context.new_page()
        page.goto(mailpit.url)
        yield page
        context.unroute_all(behavior="ignoreErrors")


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def expect_list(page, subjects):
    expect(page.locator("#message-page a.message .subject")).to_have_text(subjects, timeout=15_000)


def open_message(page, subject):
    page.locator("a.message .subject", has_text=subject).click()
    expect(page.locator("#message-view")).to_contain_text(subject, timeout=15_000)


def test_the_scenario_records_what_the_interface_sent(har):
    assert calls(har).count(("DELETE", "/api/v1/messages", 200)) == 2
    assert calls(har).count(("GET", "/api/v1/search", 200)) >= 2


def test_the_inbox_lists_what_was_there_before_the_recording_deleted_some(page):
    expect_list(page, SUBJECTS)


def test_a_message_opens_and_is_then_read(page, mailpit):
    open_message(page, "Disk almost full")
    expect(page.locator("#message-view")).to_contain_text("The backup server is at 94 percent.")
    page.goto(mailpit.url)
    expect(page.locator("a.message", has_text="Disk almost full")).to_have_class(re.compile(r"\bread\b"))
    expect(page.locator("a.message", has_text="Train tickets")).not_to_have_class(re.compile(r"\bread\b"))


def test_a_message_that_the_recording_never_opened_opens(page):
    open_message(page, "Holiday plans")
    expect(page.locator("#message-view")).to_contain_text("lucia@example.com")


def test_a_word_that_the_recording_never_searched_for_is_found(page):
    page.get_by_placeholder("Search mailbox").fill("order")
    page.keyboard.press("Enter")
    expect_list(page, ["Your order is delayed", "Your order has shipped"])


def test_a_message_that_the_recording_kept_is_deleted_from_the_copy_alone(page, mailpit):
    open_message(page, "Train tickets")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_title("Delete message").click()
    page.goto(mailpit.url)
    expect_list(page, [subject for subject in SUBJECTS if subject != "Train tickets"])
    assert mailpit.api.get("/api/v1/search?query=train")["messages_count"] == 1
