"""An async client for the episodes of `reapipe serve`.

This file imports httpx and nothing of reapipe's, so it works as it is in a trainer's own virtualenv.
"""

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import httpx

Document = dict[str, Any]

_MCP_HEADERS = {"accept": "application/json, text/event-stream"}


class ServerError(Exception):
    """The server turned a request away. `reason` is a code such as `expired` or `too-many-episodes`."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason, self.message = reason, message

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


@dataclass(frozen=True)
class RemoteEpisode:
    """Give an agent its `mcp_url`, or `url` as the application's base URL. Neither can read the task or the score."""

    client: "Client" = field(repr=False, compare=False)
    id: str
    environment: str
    url: str
    mcp_url: str
    seed: int | None
    task: str | None
    instruction: str | None
    browser_url: str | None = None
    """Where a browser opens its web interface, if the server has `--ui`."""

    async def tools(self) -> list[Document]:
        """Its tools as MCP lists them, each with `name`, `description` and `inputSchema`."""
        return list((await self._mcp("tools/list", {}))["tools"])

    async def call(self, name: str, arguments: Mapping[str, Any] | None = None) -> Document:
        """Call a tool over MCP. The result has `content`, `structuredContent`, `isError` and `_meta`."""
        return await self._mcp("tools/call", {"name": name, "arguments": dict(arguments or {})})

    async def score(self) -> Document:
        """Its `reward`, and its counts of `calls`, `unfaithful` and `guessed`.

        After reapipe 0.1.0 it also counts `doubted` and `doubted_writes`. With a doubted write, the application might
        have given another reward, so a trainer may drop the episode.
        """
        return await self._alone("score")

    async def diff(self) -> list[Document]:
        return list((await self._alone("diff"))["changes"])

    async def har(self) -> Document:
        return dict((await self._alone("har"))["har"])

    async def reset(self) -> None:
        await self._alone("reset")

    async def fork(self) -> "RemoteEpisode":
        return self.client._episode((await self._alone("fork"))["fork"])

    async def close(self) -> None:
        await self._alone("close")

    async def _alone(self, action: str) -> Document:
        (result,) = await self.client._each(action, [self])
        return _checked(result)

    async def _mcp(self, method: str, params: Document) -> Document:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return dict((await self.client._send("POST", self.mcp_url, message, _MCP_HEADERS))["result"])


class Client:
    """Use it as `async with Client(url) as client`. Any number of calls may wait for its few connections."""

    def __init__(
        self,
        url: str,
        admin_token: str | None = None,
        *,
        connections: int = 16,
        timeout: float | None = 300,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self.url = url.rstrip("/").removesuffix("/mcp")
        self._admin = {"authorization": f"Bearer {admin_token}"} if admin_token else {}
        tls = httpx.create_ssl_context()
        # One httpx client each: on every request, a shared pool takes time with the square of its connections.
        self._connections = [
            httpx.AsyncClient(verify=tls, timeout=timeout, transport=transport, trust_env=False)
            for _ in range(max(connections, 1))
        ]
        self._idle = list(self._connections)
        self._turn = asyncio.Semaphore(len(self._idle))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Close the connections. Episodes stay until they are closed or expire."""
        for connection in self._connections:
            await connection.aclose()

    async def overview(self) -> Document:
        """The server's `environments`, its `live_episodes` and its limits."""
        return await self._send("GET", f"{self.url}/_reapipe/environments", None, self._admin)

    async def tasks(
        self, count: int, seed: int = 0, environment: str | None = None, *, start: int | None = None
    ) -> list[Document]:
        """Generated tasks. They hold their solutions, so show an agent only the `instruction`."""
        asked = {"environment": environment, "count": count, "seed": seed, "start": start}
        return list((await self._manage("tasks", asked))["tasks"])

    async def start(
        self,
        environment: str | None = None,
        *,
        seed: int | None = None,
        task: Document | None = None,
        log: bool = True,
        user: str | None = None,
    ) -> RemoteEpisode:
        start = {"environment": environment, "seed": seed, "task": task, "log": log}
        (episode,) = await self.start_many([start | {"user": user} if user else start])
        return episode

    async def start_many(self, starts: Iterable[Mapping[str, Any]]) -> list[RemoteEpisode]:
        """Start all or none. Each item has the arguments of `start`, and `count` for several alike."""
        started = await self._manage("episodes/start", {"episodes": [dict(start) for start in starts]})
        return [self._episode(facts) for facts in started["episodes"]]

    async def score(self, episodes: Iterable[RemoteEpisode | str]) -> list[Document]:
        """A score for each, in order. One that has expired or was closed has `error` in place of its score."""
        return await self._each("score", episodes)

    async def close(self, episodes: Iterable[RemoteEpisode | str]) -> None:
        await self._each("close", episodes)

    def _episode(self, facts: Document) -> RemoteEpisode:
        url = f"{self.url}/_reapipe/e/{facts['id']}"  # behind a proxy, the server cannot know how we reach it
        brief = facts["seed"], facts["task"], facts["instruction"], facts.get("browser_url")
        return RemoteEpisode(self, facts["id"], facts["environment"], url, f"{url}/mcp", *brief)

    async def _each(self, action: str, episodes: Iterable[RemoteEpisode | str]) -> list[Document]:
        keys = [episode if isinstance(episode, str) else episode.id for episode in episodes]
        return list((await self._manage(f"episodes/{action}", {"episodes": keys}))["episodes"])

    async def _manage(self, route: str, body: Document) -> Document:
        return await self._send("POST", f"{self.url}/_reapipe/{route}", body, self._admin)

    async def _send(self, method: str, url: str, body: Document | None, headers: Mapping[str, str]) -> Document:
        async with self._turn:
            connection = self._idle.pop()
            try:
                response = await connection.request(method, url, json=body, headers=headers)
            finally:
                self._idle.append(connection)
        try:
            document = response.json()
        except ValueError:
            document = None
        if not isinstance(document, dict) or (response.is_error and not isinstance(document.get("error"), dict)):
            raise ServerError("not-reapipe", f"{self.url} answered {response.status_code}, and not as reapipe does.")
        return _checked(document)


def _checked(document: Document) -> Document:
    if error := document.get("error"):
        data = error.get("data")
        raise ServerError(data.get("reason", "refused") if isinstance(data, dict) else "refused", error["message"])
    return document
