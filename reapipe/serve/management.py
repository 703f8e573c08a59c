"""The trainer's routes: list environments and tasks, and start, score and close episodes in batches."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Meta, Struct

from reapipe import jsontext
from reapipe.catalog.samples import quoted
from reapipe.environment import Environment
from reapipe.episodes.episode import Episode
from reapipe.episodes.snapshot import task_from
from reapipe.jsontext import Json
from reapipe.refusal import Refusal
from reapipe.serve.options import Options
from reapipe.serve.registry import Registry
from reapipe.serve.site import MCP_PATH
from reapipe.serve.wire import JSON_HEADERS, Incoming, Rejected, Reply, only

if TYPE_CHECKING:
    from reapipe.serve.ui.origins import Origins

ROOT = "/_reapipe"
VERSION = 1
MAX_TASKS = 10_000

_T = TypeVar("_T")


class _Strict(Struct, forbid_unknown_fields=True):
    pass


class _Start(_Strict):
    environment: str | None = None
    seed: int | None = None
    task: dict[str, Json] | None = None
    log: bool = True
    user: str | None = None
    count: Annotated[int, Meta(ge=1)] = 1


class _Starts(_Strict):
    episodes: list[_Start]


class _Keys(_Strict):
    episodes: list[str]


class _Tasks(_Strict):
    count: Annotated[int, Meta(ge=1, le=MAX_TASKS)]
    environment: str | None = None
    seed: int = 0
    start: int | None = None


class Management:
    def __init__(
        self, environments: Sequence[Environment], episodes: Registry, options: Options, origins: "Origins | None"
    ) -> None:
        self._environments = {environment.name: environment for environment in environments}
        self._episodes, self._options, self._origins = episodes, options, origins
        self._actions: dict[str, Callable[[str, str], Json]] = {
            "score": lambda key, _: jsontext.to_builtins(self._episode(key).score()),
            "diff": lambda key, _: {"changes": jsontext.to_builtins(self._episode(key).diff())},
            "har": lambda key, _: {"har": self._episode(key).har()},
            "reset": lambda key, _: self._episode(key).reset(),
            "fork": lambda key, base: {"fork": self._register(self._episode(key).fork(), base)},
            "close": lambda key, _: {"closed": episodes.close(key)},
        }

    async def __call__(self, incoming: Incoming) -> Reply:
        route = incoming.path.removeprefix(f"{ROOT}/")
        reads = ["environments", *["missing"] * bool(self._origins)]
        routes = [*reads, "tasks", *(f"episodes/{action}" for action in ("start", *self._actions))]
        if route not in routes:
            raise Rejected(404, "unknown-route", f"Under {ROOT}/ there are: {', '.join(routes)}.")
        if incoming.scope["method"] != (method := "GET" if route in reads else "POST"):
            return only(method)
        try:
            return Reply(200, jsontext.dumps(await self._perform(route, incoming)), JSON_HEADERS)
        except Refusal as refusal:
            raise _rejected(refusal) from refusal

    def environment(self, name: str | None) -> Environment:
        if name is None and len(self._environments) == 1:
            return next(iter(self._environments.values()))
        if name is None or name not in self._environments:
            problem = "Name an environment." if name is None else f"There is no environment {quoted(name)}."
            raise Rejected(404, "unknown-environment", f"{problem} This server has: {', '.join(self._environments)}.")
        return self._environments[name]

    async def _perform(self, route: str, incoming: Incoming) -> Json:
        if route == "environments":
            return self._overview(incoming.base)
        if route == "missing" and self._origins:
            return {"missing": self._origins.missing()}
        if route == "tasks":
            asked = _read(incoming, _Tasks)
            generate = self.environment(asked.environment).tasks
            tasks = await asyncio.to_thread(generate, asked.count, asked.seed, start=asked.start)
            return {"tasks": jsontext.to_builtins(tasks)}
        if route == "episodes/start":
            return {"episodes": self._start(_read(incoming, _Starts).episodes, incoming.base)}
        action = route.removeprefix("episodes/")
        return {"episodes": [self._act(action, key, incoming.base) for key in _read(incoming, _Keys).episodes]}

    def _overview(self, base: str) -> Json:
        environments = [
            {"name": name, "url": f"{base}{ROOT}/envs/{quote(name, safe='')}", "tools": len(environment.tools)}
            | ({"browser_url": self._origins.hosts.origin_of(name, base)} if self._origins else {})
            for name, environment in self._environments.items()
        ]
        limits = {name: getattr(self._options, name) for name in ("max_episodes", "max_episode_bytes", "idle_seconds")}
        return {"version": VERSION, "environments": environments, "live_episodes": len(self._episodes), **limits}

    def _start(self, starts: Sequence[_Start], base: str) -> list[Json]:
        """Start all of these episodes, or none if one is refused."""
        self._episodes.check_room(sum(start.count for start in starts))
        firsts = [
            self.environment(start.environment).start(
                start.seed, task_from(start.task), start.log, max_bytes=self._options.max_episode_bytes, user=start.user
            )
            for start in starts
        ]
        copies = (first.fork() for first, start in zip(firsts, starts, strict=True) for _ in range(start.count))
        return [self._register(episode, base) for episode in copies]

    def _act(self, action: str, key: str, base: str) -> Json:
        """Apply an action to one episode. An error becomes that episode's result, and the batch goes on."""
        try:
            return {"id": key, **(self._actions[action](key, base) or {})}
        except (Rejected, Refusal) as error:
            rejected = error if isinstance(error, Rejected) else _rejected(error)
            return {"id": key, "error": rejected.document()}

    def _episode(self, key: str) -> Episode:
        return self._episodes.use(key).episode

    def _register(self, episode: Episode, base: str) -> Json:
        """Make an episode live, and return its id, its URLs and its task."""
        key, task = self._episodes.add(episode), episode.task
        url = base + prefix_of(key)
        facts = {"id": key, "environment": episode.served.name, "seed": episode.seed}
        brief = {"task": task and task.id, "instruction": task and task.instruction}
        browser = {"browser_url": self._origins.url_for(key, base)} if self._origins else {}
        return facts | brief | {"url": url, "mcp_url": url + MCP_PATH} | browser


def prefix_of(key: str) -> str:
    return f"{ROOT}/e/{key}"


def _read(incoming: Incoming, shape: type[_T]) -> _T:
    try:
        return msgspec.convert(jsontext.loads(incoming.body), shape)
    except ValueError as error:
        raise Rejected(400, "invalid-request", f"The body is not what this route takes: {error}.") from error


def _rejected(refusal: Refusal) -> Rejected:
    return Rejected(400, "invalid-request", f"{refusal.cause} {refusal.advice}".rstrip())
