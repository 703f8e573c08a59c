"""The one tool server that all the rollouts of a verifiers worker share."""

import asyncio
from typing import Any
from weakref import WeakValueDictionary

import verifiers.v1 as vf
from mcp_types import CallToolResult, TextContent, Tool

from reapipe.jsontext import Json
from reapipe.training.adapters.verifiers.state import EpisodeState


class ReapipeToolset(vf.Toolset[vf.SharedToolsetConfig, EpisodeState]):
    TOOL_PREFIX = None

    def register(self, mcp: Any) -> None:
        """The tools come from a bundle and not from functions, so the server's two handlers are replaced."""
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        mcp.list_tools = self._with_state(self._list_tools)
        mcp.call_tool = self._with_state(self._call_in_turn)

    def _list_tools(self) -> list[Tool]:
        tools = self.state.replayed().tools
        return [Tool.model_validate(tool.listing() | {"annotations": tool.annotations}) for tool in tools]

    async def _call_in_turn(self, name: str, arguments: Json, context: object = None) -> CallToolResult:
        """verifiers writes a state back whole, so of two calls at once, one would be lost."""
        async with self._turns.setdefault(self.state.rollout, asyncio.Lock()):
            result: CallToolResult = await self._with_state(self._call)(name, arguments)
        return result

    def _call(self, name: str, arguments: Json) -> CallToolResult:
        episode = self.state.replayed()
        result = episode.call(name, arguments)
        self.state.calls.append((name, arguments))
        self.state.done = episode.done
        return CallToolResult(content=[TextContent(type="text", text=result.text)], is_error=result.is_error)


if __name__ == "__main__":
    ReapipeToolset.run()
