"""Copy a small application that speaks some dialect, and talk to the copy over HTTP."""

import httpx

import reapipe
from reapipe.capture import read_capture
from reapipe.serve.in_process import transport_of
from tests.support.har import ORIGIN, write_har


class Copy:
    """`http` is a client of the application's own routes, and `episode` has its tools, on the same state."""

    def __init__(self, folder, *entries):
        self.har = write_har(folder / "app.har", *entries)
        self.environment = reapipe.load(self.har, cache=folder / "cache")
        self.episode, self.wire = self.environment.start(), self.environment.served.wire
        self.http = httpx.Client(transport=transport_of(self.episode), base_url=ORIGIN)

    @property
    def dialects(self):
        return list(self.wire.dialects)

    @property
    def tools(self):
        return [tool.name for tool in self.environment.tools]

    def replays(self):
        """Whether each recorded call, made again in order, gets its recorded status and body."""
        for record in read_capture(self.har).records:
            request, theirs = record.request, record.response
            ours = self.http.request(
                request.method, request.path, params=request.query, headers=request.headers, json=request.body.value
            )
            body = ours.json() if theirs.body.kind == "json" else ours.text or None
            assert (ours.status_code, body) == (theirs.status, theirs.body.value), request
        return True

    def gives_back(self, name):
        """Whether a dialect encodes every response that it decoded as it was recorded. It must speak some."""
        records = read_capture(self.har).records
        for each in self.dialects[: self.dialects.index(name)]:
            records = list(self.wire.dialects[each].read(records))
        dialect = self.wire.dialects[name]
        spoken = [(r, dialect.decoded(r)) for r in records if dialect.speaks(r.request)]
        spoken = [(record, calls) for record, calls in spoken if calls and calls != [record]]
        assert spoken, f"{name} decodes no record"
        encoded = [dialect.response(record.request, [call.response for call in calls]) for record, calls in spoken]
        return encoded == [record.response for record, _ in spoken]


def is_sure(response):
    source = response.headers["reapipe-source"]
    return source.startswith("state") and "doubt=" not in source and "guessed=" not in source
