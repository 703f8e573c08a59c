"""An environment with a capture's real tools, whose answers are given in advance."""

from types import SimpleNamespace

from reapipe.catalog import Catalog
from reapipe.engine.environment import Environment
from reapipe.manifest import build_manifest
from reapipe.manifest.api import Api
from reapipe.model.answer import Answer


class Scripted(Environment):
    def __init__(self, capture, responses):
        self.api = Api.of(build_manifest(capture), capture.records)
        super().__init__(self.api.operations, self.api.plain)
        self.responses, self.requests = iter(responses), []

    def answer(self, state, request, match):
        self.requests.append(request)
        return Answer(next(self.responses), "recording", match.tool.name, exact=True), state

    def served(self):
        return SimpleNamespace(name="scripted", catalog=Catalog(self, self.api))
