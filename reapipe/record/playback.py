"""Carry out a scenario's steps in a recorded browser."""

import asyncio
import base64
from collections import defaultdict
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from typing import Any
from urllib.parse import quote, unquote, urlencode, urljoin, urlsplit

from msgspec.structs import replace
from playwright.async_api import Error, Locator, Page

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.model.values import read_pointer
from reapipe.record import parts
from reapipe.record import scenario as script
from reapipe.record.address import origin_of
from reapipe.record.browser import first_line, recorded_page
from reapipe.record.exchange import Exchange, Message
from reapipe.record.placeholders import as_text, fill_json, fill_text
from reapipe.record.recording import Recording
from reapipe.record.traffic import BLANK_PAGE, Traffic
from reapipe.refusal import Refusal

FETCH = """async ({url, method, headers, body}) => {
    const response = await fetch(url, {method, headers, body, credentials: "same-origin", cache: "no-store"});
    return [response.status, await response.text()];
}"""
STORAGE = {"local_storage": "key => localStorage.getItem(key)", "session_storage": "key => sessionStorage.getItem(key)"}
FILL_STORAGE = """entries => {
    for (const [store, name, value] of entries) window[store].setItem(name, value);
}"""
QUIET_AFTER_STEP, QUIET_AT_END = 0.15, 0.5


class StepFailed(Exception):
    """A step that did not do what the scenario says."""


async def play(
    scenario: script.Scenario, recording: Recording, executable: str, announce: Callable[[str], None]
) -> None:
    """Run every step. The first that fails ends the run with a refusal that names it."""
    opening = script.Goto(action="goto", destination=scenario.start_url)
    steps = [(script.title(number, step), step) for number, step in enumerate(scenario.actions, 1)]
    narrow = partial(_selected, scenario.capture.network)
    async with recorded_page(executable, recording, headless=scenario.browser.headless, narrow=narrow) as (page, calls):
        page.context.on("dialog", lambda dialog: dialog.accept())
        player = Player(scenario, page, calls, recording)
        runs = [(title, partial(player.run, step)) for title, step in [("start_url", opening), *steps]]
        for title, run in [("storage", player.fill_storage)] * (scenario.storage != parts.Storage()) + [*runs]:
            announce(title)
            try:
                await run()
            except (Error, StepFailed) as error:
                cause = f"The scenario failed at {title}: {first_line(recording.redactor.text(str(error)))}"
                raise Refusal("record", "invalid_request", cause, recording.whereabouts) from None
        await calls.settle(QUIET_AT_END)
        await calls.note_session(page)


class Player:
    def __init__(self, scenario: script.Scenario, page: Page, traffic: Traffic, recording: Recording) -> None:
        self.scenario, self.page, self.traffic, self.redactor = scenario, page, traffic, recording.redactor
        self.recording = recording
        self.origin = origin_of(scenario.start_url.url)
        self.values: dict[str, Json] = dict(scenario.secret_values())

    async def run(self, step: script.Action) -> None:
        patience = (step.timeout_ms or self.scenario.timeout_ms) / 1000
        self.page.set_default_timeout(patience * 1000)
        try:
            if isinstance(step, script.Call):
                self._conclude(step, *await asyncio.wait_for(self._request(step), patience))
                return self.traffic.check()
            answered = self.traffic.answered = []
            await self._act(step)
            if step.awaits:
                call = fill_text(step.awaits, self.values)
                self._conclude(step, *await asyncio.wait_for(_answer_to(call, answered), patience))
            await self.traffic.settle(QUIET_AFTER_STEP)
            await self.traffic.note_session(self.page)
        except TimeoutError:
            call = f"{step.method} {step.path}" if isinstance(step, script.Call) else str(step.awaits)
            raise StepFailed(f"no answer to {call} within {patience:g} s") from None
        finally:
            self.traffic.answered = None

    async def fill_storage(self) -> None:
        """Set the cookies, and fill each origin's stores once, from a blank page that the application never serves."""
        storage, stores = self.scenario.storage, defaultdict[str, list[list[str]]](list)
        for cookie in storage.cookies:
            url = urljoin(self.origin, fill_text(cookie.destination.url, self.values) if cookie.destination else "/")
            held: Any = {"name": cookie.name, "value": await self._value(cookie.value), "url": url}
            flags = {"httpOnly": cookie.http_only, "secure": cookie.secure, "sameSite": cookie.same_site}
            await self.page.context.add_cookies([held | flags])
        for kind, given in (("localStorage", storage.local_storage), ("sessionStorage", storage.session_storage)):
            for store in given:
                entries = await self._pairs(store.entries)
                stores[origin_of(store.origin or self.origin)] += [[kind, *entry] for entry in entries]
        for origin, contents in stores.items():
            await self.page.goto(origin + BLANK_PAGE)
            await self.page.evaluate(FILL_STORAGE, contents)

    async def _act(self, step: script.PageStep) -> None:
        match step:
            case script.Goto(destination=destination):
                url = urljoin(self.scenario.start_url.url, await self._address(destination.url, destination.query))
                origin_of(url)
                await self.page.goto(url, wait_until=step.wait_until)
            case script.Click():
                await self._find(step.locator).click(button=step.button, click_count=step.click_count)
            case script.Touch():
                await getattr(self._find(step.locator), step.action)()
            case script.Enter():
                await getattr(self._find(step.locator), step.action)(await self._value(step.value))
            case script.Press():
                await (self._find(step.locator) if step.locator else self.page.keyboard).press(step.key)
            case script.WaitFor():
                await self._find(step.locator).first.wait_for(state=step.state)
            case script.Pause():
                await asyncio.sleep(step.duration_ms / 1000)

    def _find(self, locator: script.Locator) -> Locator:
        text = partial(fill_text, values=self.values)
        if isinstance(locator, script.Selector):
            return self.page.locator(text(locator.selector))
        if isinstance(locator, script.Role):
            role: Any = locator.role
            return self.page.get_by_role(role, name=locator.name and text(locator.name), exact=locator.exact)
        if locator.kind == "test_id":
            return self.page.get_by_test_id(text(locator.value))
        found: Locator = getattr(self.page, f"get_by_{locator.kind}")(text(locator.value), exact=locator.exact)
        return found

    async def _request(self, step: script.Call) -> tuple[int, bytes]:
        if not f"{self.page.url}/".startswith(f"{self.origin}/"):
            raise StepFailed(f"the page has left {self.origin}, so go back to it first")
        headers, body = await self._pairs(step.headers), None
        if step.sends_json:
            body, media_type = jsontext.dumps(fill_json(step.json_body, self.values)).decode(), "application/json"
        elif step.form is not None:
            body, media_type = urlencode(await self._pairs(step.form)), "application/x-www-form-urlencoded"
        elif step.text:
            body, media_type = await self._value(step.text), "text/plain"
        if body is not None and all(name.lower() != "content-type" for name, _ in headers):
            headers.append(("Content-Type", media_type))
        url = self.origin + await self._address(step.path, step.query)
        request = {"url": url, "method": step.method, "headers": [list(pair) for pair in headers], "body": body}
        status, text = await self.page.evaluate(FETCH, request)
        return status, text.encode(errors="replace")

    def _conclude(self, step: script.Step, status: int, body: bytes) -> None:
        if step.expected_status and status not in step.expected_status:
            said = " ".join(self.redactor.text(body.decode(errors="replace")).split())[:200]
            raise StepFailed(f"expected status {' or '.join(map(str, step.expected_status))}, got {status} {said}")
        for saving in step.save:
            self.values[saving.name] = _member(body, saving.json_pointer, f"the answer (status {status})")
            if saving.secret:
                self.recording.keep_out(as_text(self.values[saving.name]))

    async def _address(self, template: str, query: list[parts.Pair]) -> str:
        path, mark, inline = template.partition("?")
        address = fill_text(path, self.values, quote) + mark + fill_text(inline, self.values, partial(quote, safe=""))
        return address + ("&" if mark else "?") + urlencode(await self._pairs(query)) if query else address

    async def _pairs(self, pairs: list[parts.Pair]) -> list[tuple[str, str]]:
        def prefix(pair: parts.Pair) -> str:
            return "Basic " * isinstance(pair.value, parts.Basic) if pair.prefix is None else pair.prefix

        return [(pair.name, prefix(pair) + await self._value(pair.value)) for pair in pairs]

    async def _value(self, value: parts.Value) -> str:
        if isinstance(value, parts.Text):
            return value.value if value.source == "literal" else fill_text(value.value, self.values)
        if isinstance(value, parts.Secret):
            return value.prefix + as_text(self.values[value.secret_id])
        if isinstance(value, parts.Saved):
            return as_text(self.values[value.name])
        if isinstance(value, parts.Basic):
            user, password = [await self._value(part) for part in value.parts]
            if ":" in user:
                raise StepFailed("the user's name in basic credentials cannot hold a colon")
            self.redactor.conceal(credential := base64.b64encode(f"{user}:{password}".encode()).decode())
            return credential
        credential = await self._stored(value)
        self.redactor.conceal(credential)
        return value.prefix + credential

    async def _stored(self, value: parts.Stored) -> str:
        place = f"{value.source.replace('_', ' ')} {value.name!r}"
        if value.source == "cookie":
            cookies = await self.page.context.cookies(self.page.url)
            held = next((cookie["value"] for cookie in cookies if cookie["name"] == value.name), None)
        else:
            held = await self.page.evaluate(STORAGE[value.source], value.name)
        if held is None:
            raise StepFailed(f"the page has no {place}")
        held = unquote(held) if value.url_decode else held
        return held if value.json_pointer is None else as_text(_member(held.encode(), value.json_pointer, place))


async def _answer_to(call: str, answered: list[Exchange]) -> tuple[int, bytes]:
    while True:
        for seen in answered:
            if fnmatchcase(f"{seen.method} {unquote(urlsplit(seen.url).path)}", call):
                return seen.status, seen.response.body or b""
        await asyncio.sleep(0.02)


def _member(document: bytes, pointer: str, place: str) -> Json:
    try:
        value = jsontext.loads(document)
        for token in read_pointer(pointer):
            value = value[int(token) if isinstance(value, list) else token]
    except (ValueError, LookupError, TypeError):
        raise StepFailed(f"{place} has no JSON at {pointer or 'all'}") from None
    return value


def _selected(network: script.Network, seen: Exchange) -> Exchange:
    def part(message: Message, with_body: bool) -> Message:
        headers = tuple(pair for pair in message.headers if network.header_values or pair[0].lower() == "content-type")
        return Message(headers, message.body if with_body or message.body == b"" else None)

    request, response = part(seen.request, network.request_body), part(seen.response, network.response_body)
    return replace(seen, request=request, response=response)
