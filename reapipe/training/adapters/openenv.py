"""An OpenEnv server in front of `reapipe serve`: `python -m reapipe.training.adapters.openenv URL`.

OpenEnv needs another mcp than reapipe does, so this module imports only the parts of reapipe that need just httpx.
"""

import json
import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
import httpx
import uvicorn
from anyio.from_thread import BlockingPortal, start_blocking_portal
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from openenv.core.env_server.mcp_types import (
    CallToolAction,
    CallToolObservation,
    ListToolsAction,
    ListToolsObservation,
    Tool,
    ToolError,
    ToolErrorType,
)

from reapipe.limits import MAX_HEADER_BYTES
from reapipe.training.client import Client, Document, RemoteEpisode, ServerError
from reapipe.training.prompt import SYSTEM_PROMPT

_SHOWN = ("id", "instruction", "kind", "difficulty", "split")
"""A task's other members give its solution away."""
_ERRORS = {"unknown-tool": ToolErrorType.TOOL_NOT_FOUND, "invalid-arguments": ToolErrorType.INVALID_ARGS}


class Backend(NamedTuple):
    """What all sessions share. OpenEnv calls each from a thread of its own, and the portal runs the async client."""

    portal: BlockingPortal
    client: Client
    environment: str
    tasks: Sequence[Document]
    tools: list[Tool]
    """All of them, which a session lists until it has a task."""


class TaskObservation(Observation):
    task_id: str
    instruction: str
    system_prompt: str = SYSTEM_PROMPT


class ReapipeEnvironment(Environment[Action, Observation, State]):
    """One OpenEnv session. The step that ends the episode has the reward, and those before it have 0."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend, self._wait = backend, backend.portal.call
        self._episode: RemoteEpisode | None = None
        self._state, self._done = State(), False

    @property
    def state(self) -> State:
        return self._state

    def reset(
        self,
        seed: int | None = None,
        episode_id: str | None = None,
        task_id: str | None = None,
        split: str | None = None,
    ) -> Observation:
        """Start the task with this id, or else the one that the seed draws."""
        tasks = [
            task for task in self._backend.tasks if task_id in (None, task["id"]) and split in (None, task["split"])
        ]
        if not tasks:
            raise ValueError(f"No task has task_id={task_id!r} and split={split!r}.")
        task = random.Random(seed).choice(tasks)
        self.close()
        self._episode = self._wait(partial(self._backend.client.start, self._backend.environment, task=task, log=False))
        self._state, self._done = State(episode_id=episode_id or task["id"]), False
        return TaskObservation(task_id=task["id"], instruction=task["instruction"])

    def step(self, action: Action, timeout_s: float | None = None) -> Observation:
        if isinstance(action, ListToolsAction):
            tools = self._wait(_tools_of, self._episode) if self._episode else self._backend.tools
            return ListToolsObservation(tools=tools)
        if self._episode is None:
            raise ValueError("Call reset first, in the same session.")
        result = self._wait(self._episode.call, action.tool_name, action.arguments)
        score, content = self._wait(self._episode.score), result["structuredContent"]
        self._state.step_count += 1
        ends = bool(score["ended"]) and not self._done
        self._done |= ends
        return CallToolObservation(
            tool_name=action.tool_name,
            result=content,
            error=_error(content) if result.get("isError") else None,
            done=self._done,
            reward=score["reward"] if ends else 0.0,
            metadata={"score": score} if ends else {},
        )

    def close(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            self._wait(episode.close)

    def list_splits(self) -> list[str]:
        return sorted({task["split"] for task in self._backend.tasks})

    def list_tasks(self, split: str) -> list[Document]:
        return [{name: task[name] for name in _SHOWN} for task in self._backend.tasks if task["split"] == split]

    def num_tasks(self, split: str) -> int:
        return len(self.list_tasks(split))

    def get_task(self, split: str, index: int) -> Document:
        return self.list_tasks(split)[index]

    def get_task_range(self, split: str, start: int | None = None, stop: int | None = None) -> list[Document]:
        return self.list_tasks(split)[start:stop]


def _error(content: Document) -> ToolError:
    return ToolError(
        error_type=_ERRORS.get(content["error"], ToolErrorType.EXECUTION_ERROR), message=content["message"]
    )


async def _tools_of(episode: RemoteEpisode) -> list[Tool]:
    listed = await episode.tools()
    return [Tool(name=one["name"], description=one["description"], input_schema=one["inputSchema"]) for one in listed]


async def _offer(
    client: Client, environment: str | None, file: Path | None, count: int, seed: int
) -> tuple[str, list[Document], list[Tool]]:
    """The environment's name, its tasks, and the tools of an episode whose task leaves none out."""
    tasks = json.loads(file.read_bytes())["tasks"] if file else await client.tasks(count, seed, environment)
    if not tasks:
        raise click.ClickException("There are no tasks.")
    episode = await client.start(environment, task={name: tasks[0][name] for name in tasks[0].keys() - {"tools"}})
    tools = await _tools_of(episode)
    await episode.close()
    return episode.environment, tasks, tools


@click.command()
@click.argument("url")
@click.option("--environment", help="Which of the server's environments, if it has several.")
@click.option("--admin-token", envvar="REAPIPE_ADMIN_TOKEN", show_envvar=True, help="The server's admin token.")
@click.option("--tasks", "file", type=click.Path(path_type=Path), help="What `reapipe tasks --json` printed.")
@click.option("--count", default=100, show_default=True, help="How many tasks to generate, without --tasks.")
@click.option("--seed", default=0, show_default=True, help="The seed of the generated tasks.")
@click.option("--max-sessions", type=click.IntRange(1), default=1024, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True)
def main(url: str, admin_token: str | None, max_sessions: int, host: str, port: int, **choice: Any) -> None:
    """Offer the tasks of the `reapipe serve` at URL to OpenEnv clients."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(url, admin_token)) as client:
        try:
            backend = Backend(portal, client, *portal.call(partial(_offer, client, **choice)))
        except (ServerError, httpx.HTTPError, httpx.InvalidURL) as error:
            raise click.ClickException(f"Cannot start a task at {url}: {error}") from error
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise click.ClickException(f"Cannot read tasks from {choice['file']}: {error!r}") from error
        app = create_fastapi_app(
            partial(ReapipeEnvironment, backend),
            CallToolAction,
            CallToolObservation,
            max_concurrent_envs=max_sessions,
            env_name=backend.environment,
            reset_observation_cls=TaskObservation,
        )
        # Left to choose, uvicorn takes httptools if that is installed, which puts no limit on headers.
        uvicorn.run(
            app, host=host, port=port, access_log=False, http="h11", h11_max_incomplete_event_size=MAX_HEADER_BYTES
        )


if __name__ == "__main__":
    main()
