"""Record a list endpoint written as a function, learn it, and ask the copy what was never recorded.

A call is a URL, or a URL and a JSON body to post. The function takes an `Asked` and gives a body, or that and headers.
"""

import json
from urllib.parse import parse_qsl, quote, urlsplit

from reapipe.capture import read_capture
from reapipe.catalog import Catalog
from reapipe.engine.environment import Environment
from reapipe.learn import learn
from reapipe.manifest import build_manifest
from reapipe.manifest.api import Api
from reapipe.model.exchange import Body, Request
from tests.support.har import entry, write_har

USERS = [{"id": 21, "login": "ada"}, {"id": 22, "login": "bram"}, {"id": 23, "login": "chen"}]

_TASKS = [
    ("Paint the fence", "Use the green tin", "open", 30, False, ["garden"], 0),
    ("buy seeds", "Beans and sweet peas", "done", 5, True, ["garden", "shop"], 1),
    ("Fix the gate", "The hinge by the fence is loose", "open", 45, False, ["repair"], 2),
    ("Water plants", "Twice in dry weeks", "late", 10, True, ["garden", "daily"], 0),
    ("call the plumber", "Kitchen tap drips", "open", 15, False, ["repair", "phone"], 0),
    ("Order paint", "Two tins of white", "done", 20, False, ["shop"], 1),
    ("Mow the lawn", "Before it rains", "open", 60, True, ["garden"], 2),
    ("Return books", "Three are overdue", "late", 25, False, [], 1),
    ("defrost freezer", "Eat the peas first", "open", 90, False, ["kitchen"], 2),
    ("Sweep chimney", "Ask about the gate too", "done", 120, True, ["repair"], 0),
    ("Oil the bicycle", "Chain and brakes", "open", 12, False, ["repair", "daily"], 1),
    ("Hang a shelf", "In the kitchen", "late", 40, False, ["kitchen", "repair"], 2),
    ("Bake bread", "With the new flour", "open", 75, True, ["kitchen"], 0),
]
TASKS = [
    {
        "id": number,
        "title": title,
        "notes": notes,
        "status": status,
        "minutes": minutes,
        "starred": starred,
        "tags": tags,
        "owner": USERS[owner],
        "due": None if number % 4 == 0 else f"2025-07-{number * 5 % 27 + 1:02}",
        "created_at": f"2025-03-{number + 3:02}T10:30:00Z",
        "updated_at": f"2025-05-{number * 7 % 13 + 1:02}T08:00:00Z",
    }
    for number, (title, notes, status, minutes, starred, tags, owner) in enumerate(_TASKS, 1)
]


class Asked(dict):
    """A call's parameters, from its query or its body."""

    def __init__(self, call):
        url, self.body = (call, None) if isinstance(call, str) else call
        self.url, self.path = quote(url, safe="/?=&%"), urlsplit(url).path
        self.pairs = parse_qsl(urlsplit(self.url).query)
        self.method = "GET" if self.body is None else "POST"
        super().__init__(self.body or self.pairs)

    def number(self, name, default=None):
        return int(self[name]) if name in self else default

    def each(self, name):
        return [value for key, value in self.pairs if key == name]


def keep(asked, rows=TASKS, **tests):
    """The rows that pass the test of each parameter that was sent."""
    return [row for row in rows if all(test(row, asked[name]) for name, test in tests.items() if name in asked)]


def ordered(rows, field, descending=False):
    return sorted(rows, key=lambda row: row[field], reverse=descending)


def ids(rows):
    return [row["id"] for row in rows]


class Copy:
    """What reapipe makes of some recorded calls to an application."""

    def __init__(self, folder, application, recorded):
        self._application = application
        entries = []
        for asked in map(Asked, recorded):
            body, headers = self._real(asked)
            entries.append(entry(asked.method, asked.url, body, sent=asked.body, headers=headers))
        capture = read_capture(write_har(folder / "capture.har", *entries))
        api = Api.of(build_manifest(capture), capture.records)
        self.wire = api.wire.whole
        self.environment = Environment(api.operations, api.plain, learn(api.plain, api.operations))

    def _real(self, asked):
        answer = self._application(asked)
        body, headers = answer if isinstance(answer, tuple) else (answer, {})
        return json.loads(json.dumps(body)), {name: str(value) for name, value in headers.items() if value != ""}

    def ask(self, call):
        asked = Asked(call)
        body = Body() if asked.body is None else Body("json", asked.body, "application/json")
        request = Request(asked.method, asked.path, tuple(asked.pairs), body)
        episode = self.environment.start()
        return self.wire.answer(request, episode.call, episode)

    def agrees_on(self, *calls):
        for call in calls:
            answer, (body, headers) = self.ask(call), self._real(Asked(call))
            got = answer.source, answer.response.body.value, dict(answer.response.headers)
            got[2].pop("content-type", None)
            assert got == ("state", body, headers), f"{call}\n  gave {_brief(got)}\n  not  {_brief((body, headers))}"

    def arguments(self):
        return {
            name
            for tool in Catalog(self.environment).presented(all_arguments=True).tools
            for name in tool.listing()["inputSchema"]["properties"]
        }


def _brief(value):
    """A value with its tasks cut down to their ids."""
    if isinstance(value, dict):
        return value["id"] if value in TASKS else {name: _brief(member) for name, member in value.items()}
    return [_brief(item) for item in value] if isinstance(value, list | tuple) else value
