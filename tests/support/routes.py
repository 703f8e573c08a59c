"""Recordings that say which template each call should get.

`call("GET /tags/{red}", ...)` records `/tags/red`, and expects `red` to be a parameter.
"""

import re

from reapipe.capture import read_capture
from reapipe.manifest import build_manifest
from reapipe.manifest.api import Api
from reapipe.model.routing import Router
from tests.support.har import entry, write_har

_VALUE = re.compile(r"\{([^{}]*)\}")


def call(line, answer=None, sent=None, status=200, **more):
    method, target = line.split(" ", 1)
    expected = _VALUE.sub("{}", target.partition("?")[0]), _VALUE.findall(target)
    return expected, entry(method, _VALUE.sub(r"\1", target), answer, sent=sent, status=status, **more)


def missing(line):
    return call(line, {"message": "Not found"}, status=404)


def recorded(folder, calls, name="capture.har"):
    return read_capture(write_har(folder / name, *(entry for _, entry in calls)))


def built(folder, calls, **options):
    return build_manifest(recorded(folder, calls), **options)


def routed(folder, calls):
    """For each call, the template (without its names) and the values that it got."""
    capture = recorded(folder, calls)
    api = Api.of(build_manifest(capture), capture.records)
    matches = map(Router(api.tools).match, (record.request for record in api.calls))
    return [match and (_VALUE.sub("{}", match.tool.template), list(match.path.values())) for match in matches]
