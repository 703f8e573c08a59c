"""The server in the image of a bundle with agent tasks: `python -m reapipe.training.adapters.agentenv FOLDER`.

The framework deploys a server for each run, and reaches it only through MCP and a data plane with no credentials. So
the task arrives by `data/add` and the score leaves by `data/get`, and neither may help an agent that calls them too.
"""

import asyncio
import sys
from collections.abc import Sequence

from reapipe import jsontext
from reapipe.catalog import ToolSpec
from reapipe.environment import Environment
from reapipe.episodes.episode import SUBMIT, Episode
from reapipe.episodes.loading import Served, load_bundle
from reapipe.episodes.snapshot import task_from
from reapipe.jsontext import Json
from reapipe.refusal import Refusal
from reapipe.serve import process
from reapipe.serve.intake import CallFailed
from reapipe.serve.options import Options
from reapipe.serve.site import Site
from reapipe.serve.wire import INVALID_PARAMS, SERVER_ERROR


class Run(Episode):
    """An episode that is given its task later, once and for good."""

    def __init__(self, served: Served) -> None:
        self._environment = Environment(served)
        super().__init__(served, self._environment.start().snapshot(), log=False)

    @property
    def tools(self) -> Sequence[ToolSpec]:
        """The gateway lists the tools only once, and that is before the task comes and leaves some out."""
        return (*self.served.catalog.tools, SUBMIT)

    def load(self, document: Json, *, as_start: bool = False) -> None:
        self._check_unassigned()
        if not (isinstance(document, dict) and "reapipe_task" in document):
            super().load(document, as_start=as_start)
            return
        try:
            self.restore(self._environment.start(task=task_from(document["reapipe_task"])).snapshot())
        except Refusal as refusal:
            raise CallFailed(INVALID_PARAMS, refusal.cause) from refusal

    def reset(self) -> None:
        self._check_unassigned()
        super().reset()

    def dump(self) -> Json:
        """The score comes only when it can no longer be improved on."""
        return super().dump() | ({"reapipe_score": jsontext.to_builtins(self.score())} if self.done else {})

    def _check_unassigned(self) -> None:
        if self.task:
            raise CallFailed(SERVER_ERROR, "This server has its task, and now only tool calls change its state.")


def _mount(environments: Sequence[Served], options: Options, stopping: asyncio.Event) -> Site:
    return Site(Run(environments[0]), stopping=stopping)


if __name__ == "__main__":
    try:
        sys.exit(process.run([load_bundle(sys.argv[1])], Options(answers="plain"), _mount))
    except Refusal as refusal:
        sys.exit(f"reapipe: {refusal}")
