"""Small made-up applications, each with one habit to learn. A copy is built from one script and tried with another."""

import hashlib
import json
import re
from copy import deepcopy
from datetime import timedelta
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx

from reapipe.environment import Environment
from reapipe.episodes.loading import authenticate
from reapipe.serve.in_process import transport_of
from tests.scores.scoring import build
from tests.support.har import ORIGIN, START, entry, write_har


class Refused(Exception):
    """A status and a body."""


def route(spelt):
    """Mark a handler, which takes the path's parameters, and gives a body or a status and a body."""
    method, template = spelt.split()
    pattern = re.sub(r"\{\w+\*\}", "(.*)", re.sub(r"\{\w+\}", "([^/]+)", template))

    def mark(handler):
        handler.route = method, re.compile(pattern)
        return handler

    return mark


class Mockup:
    """A subclass has `seed`, its routes, and the scripts `capture` and `probe`, which call it."""

    def __init__(self, script):
        self.entries, self.calls, self.tokens, self.script = [], [], [], "seed"
        self.seed()
        self.script, self.seeded = script, len(self.tokens)
        getattr(self, script)()

    @property
    def now(self):
        return START + timedelta(seconds=len(self.entries))

    @property
    def stamp(self):
        return self.now.strftime("%Y-%m-%dT%H:%M:%SZ")

    def token(self, length=16):
        self.tokens.append(hashlib.sha256(f"{self.script} {len(self.tokens)}".encode()).hexdigest()[:length])
        return self.tokens[-1]

    def __call__(self, method, url, body=None):
        target = urlsplit(url)
        self.query, self.body = dict(parse_qsl(target.query)), deepcopy(body)
        try:
            result = self._handle(method, target.path)
        except Refused as refusal:
            result = refusal.args
        status, answer = result if isinstance(result, tuple) else (200, result)
        self.entries.append(entry(method, url, answer, sent=body, status=status))
        self.calls.append((method, url, body, status, deepcopy(answer)))
        return deepcopy(answer)

    def _handle(self, method, path):
        for handler in vars(type(self)).values():
            own, pattern = getattr(handler, "route", (None, None))
            if own == method and (match := pattern.fullmatch(path)):
                return handler(self, *map(unquote, match.groups()))
        raise LookupError(f"{method} {path} has no route")


def found(rows, key, what):
    if key not in rows:
        raise Refused(404, {"error": f"No such {what}"})
    return rows[key]


def misses(mockup, folder):
    """The calls of a mockup's probe that its copy answers otherwise, over HTTP."""
    served = authenticate(*build(write_har(folder / "capture.har", *mockup("capture").entries)))
    application, found = mockup("probe"), []
    names = dict.fromkeys(application.tokens[application.seeded :])
    with httpx.Client(transport=transport_of(Environment(served).start()), base_url=ORIGIN) as client:
        for method, url, sent, status, answer in application.calls:
            ours = client.request(method, _renamed(url, names), json=json.loads(_renamed(json.dumps(sent), names)))
            body = ours.json() if ours.content else None
            if not (_agree(answer, body, names) and ours.status_code == status):
                found.append((f"{method} {url}", (status, answer), (ours.status_code, body)))
    return found


def _renamed(text, names):
    return re.sub(r"\w+", lambda word: names.get(word[0]) or word[0], text)


def _agree(theirs, ours, names):
    """Each side has its own clock and its own new tokens. `names` gets ours for each of theirs."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        return theirs.keys() == ours.keys() and all(_agree(theirs[name], ours[name], names) for name in theirs)
    if isinstance(theirs, list) and isinstance(ours, list):
        return len(theirs) == len(ours) and all(_agree(*pair, names) for pair in zip(theirs, ours, strict=True))
    if not (isinstance(theirs, str) and isinstance(ours, str)):
        return theirs == ours
    if (token := theirs.lstrip("$!")) in names and not names[token]:
        names[token] = ours.lstrip("$!")
    return _renamed(theirs, names) == ours or (theirs[:14] == ours[:14] == START.strftime("%Y-%m-%dT%H:"))
