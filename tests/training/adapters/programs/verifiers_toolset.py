"""Two calls at once to the toolset, as a harness with parallel tools makes them, over a state channel that is slow."""

import asyncio
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import verifiers.v1 as vf

from reapipe.training.adapters.verifiers.state import EpisodeState
from reapipe.training.adapters.verifiers.toolset import ReapipeToolset


class Toolset(ReapipeToolset):
    held = EpisodeState(bundle=sys.argv[1], task=json.loads(Path(sys.argv[2]).read_text())["tasks"][1])

    async def _pull_state(self):
        pulled = self.held.model_copy(deep=True)
        await asyncio.sleep(0)
        return pulled

    async def _push_state(self, before):
        if self._state_adapter.dump_json(self.state) != before:
            self.held = self.state


async def main():
    toolset, server = Toolset(vf.SharedToolsetConfig()), SimpleNamespace()
    toolset.register(server)
    await asyncio.gather(*(server.call_tool("post_items", {"body": {"name": name}}) for name in ("nib", "jar")))
    score = toolset.held.replayed().score()
    print(json.dumps({"calls": score.calls, "reward": score.reward}))


asyncio.run(main())
