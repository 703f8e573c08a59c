"""Learn from a HAR, and call what was learned."""

from urllib.parse import parse_qsl, urlsplit

from reapipe.capture import merge, read_capture
from reapipe.engine.environment import Environment
from reapipe.learn import learn
from reapipe.manifest import build_manifest
from reapipe.manifest.api import Api
from reapipe.model.exchange import Body, Request


class Copy:
    """An episode of the environment that some HAR files make."""

    def __init__(self, *paths, **options):
        capture = merge(map(read_capture, paths))
        self.api = Api.of(build_manifest(capture), capture.records)
        self.tools = self.api.operations
        self.model = learn(self.api.plain, self.tools, **options)
        self.episode = Environment(self.tools, self.api.plain, self.model).start()

    def answer(self, method, url, sent=None, headers=None):
        target, body = urlsplit(url), Body() if sent is None else Body("json", sent, "application/json")
        query = tuple(parse_qsl(target.query, keep_blank_values=True))
        request = Request(method, target.path, query, body, tuple((headers or {}).items()))
        return self.api.wire.whole.answer(request, self.episode.call, self.episode)

    def respond(self, method, url, sent=None, headers=None):
        return self.answer(method, url, sent, headers).response

    def __call__(self, method, url, sent=None, headers=None):
        """The status and the body of a call's answer."""
        response = self.respond(method, url, sent, headers)
        return response.status, response.body.value

    def coverage(self, method, template):
        (name,) = (tool.name for tool in self.tools if (tool.method, tool.template) == (method, template))
        return next(entry for entry in self.model.coverage if entry.tool == name)
