"""Environments for tests of episodes, each loaded once."""

import asyncio
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

import reapipe
from reapipe.serve.app import App
from reapipe.serve.dispatcher import Dispatcher
from reapipe.serve.options import Options
from reapipe.tasks import task_from_calls
from tests.support.har import entry, write_har
from tests.support.paths import capture_of
from tests.support.serving import SHOP

BASE = "http://127.0.0.1:8000"
REPO = {"owner": "mara", "repo": "storefront"}
LOCKED = entry("GET", "/api/vaults/1", {"message": "locked"}, status=403)
"""Only its recording can answer this read."""


@cache
def corpus(application):
    return reapipe.load(capture_of(application))


@cache
def shop(name="shop"):
    with TemporaryDirectory() as folder:
        return reapipe.load(write_har(Path(folder, "shop.har"), *SHOP, LOCKED), name=name)


def nib_task(seed=None):
    """One write, and a question."""
    calls = [("post_items", {"body": {"name": "nib"}})]
    return task_from_calls(shop().served, "Add a nib. What is item 2 called?", calls, answer="ink", seed=seed)


def add(episode, name):
    return episode.call("post_items", {"body": {"name": name}})


def names(episode):
    return [item["name"] for item in episode.call("get_items").body]


def tool_for(environment, method, ending):
    """The name of the tool with this method whose path template ends so."""
    tools = environment.served.environment.tools
    (name,) = (tool.name for tool in tools if tool.method == method and tool.template.endswith(ending))
    return name


def hub_of(*environments, **options):
    """A transport to a fresh server, with no socket between them."""
    hub = Dispatcher([environment.served for environment in environments], Options(**options), asyncio.Event())
    return httpx.ASGITransport(App(hub))
