"""Small made-up applications, each with one habit to learn. A copy is built from one script and tried with another."""

import hashlib
import json
import re
from datetime import timedelta
from urllib.parse import parse_qsl, unquote, urlsplit

from reapipe.capture import read_capture
from reapipe.compare import compare
from reapipe.episodes.loading import authenticate
from tests.scores.scoring import build
from tests.support.har import START, entry, write_har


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
        self.entries, self.minted, self.script = [], 0, "seed"
        self.seed()
        self.script = script
        getattr(self, script)()

    @property
    def now(self):
        return START + timedelta(seconds=len(self.entries))

    @property
    def stamp(self):
        return self.now.strftime("%Y-%m-%dT%H:%M:%SZ")

    def token(self, length=16):
        self.minted += 1
        return hashlib.sha256(f"{self.script} {self.minted}".encode()).hexdigest()[:length]

    def __call__(self, method, url, body=None):
        target = urlsplit(url)
        self.query, self.body = dict(parse_qsl(target.query)), json.loads(json.dumps(body))
        try:
            result = self._handle(method, target.path)
        except Refused as refusal:
            result = refusal.args
        status, answer = result if isinstance(result, tuple) else (200, result)
        self.entries.append(entry(method, url, answer, sent=body, status=status))
        return json.loads(json.dumps(answer))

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


def recorded(mockup, script, folder):
    return write_har(folder / f"{script}.har", *mockup(script).entries)


def misses(mockup, folder):
    """The steps of a mockup's probe on which its copy differs."""
    served = authenticate(*build(recorded(mockup, "capture", folder)))
    report = compare(served, {"probe": read_capture(recorded(mockup, "probe", folder))})
    steps = (step for probe in report.probes for step in probe.steps if not step.agrees)
    return [(step.request, [(d.pointer, d.application, d.environment) for d in step.differences[:3]]) for step in steps]
