"""pytest fixtures that give each test a fresh episode. Nothing else is imported until a test asks for one."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, Any

import pytest

from reapipe.refusal import Refusal

if TYPE_CHECKING:
    import httpx

    from reapipe.environment import Environment
    from reapipe.episodes.episode import Episode
    from reapipe.episodes.loading import Served
    from reapipe.serve.in_process import BackgroundServer


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("reapipe_source", "The bundle or capture for reapipe's fixtures, relative to pytest's rootdir.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "reapipe(source=None, seed=None, strict=False): how a test's episode starts")


@pytest.fixture
def reapipe_episode(request: pytest.FixtureRequest, _reapipe_load: "Callable[..., Environment]") -> "Episode":
    """A fresh episode of the environment that the `reapipe` mark, or else the `reapipe_source` setting, names."""
    chosen: dict[str, Any] = {"source": request.config.getini("reapipe_source"), "seed": None, "strict": False}
    for mark in reversed(list(request.node.iter_markers("reapipe"))):
        if len(mark.args) > len(chosen) or mark.kwargs.keys() - chosen.keys():
            pytest.fail("The reapipe mark takes a source and a seed, and may be strict.", pytrace=False)
        chosen |= dict(zip(chosen, mark.args, strict=False)) | dict(mark.kwargs)
    if not chosen["source"]:
        pytest.fail("Name a bundle or capture: set reapipe_source, or add @pytest.mark.reapipe(SOURCE).", pytrace=False)
    try:
        source, ui = request.config.rootpath / chosen["source"], "reapipe_browser_url" in request.fixturenames
        return _reapipe_load(source, strict=chosen["strict"], ui=ui).start(chosen["seed"])
    except Refusal as refusal:
        raise pytest.fail.Exception(f"reapipe: {refusal}", pytrace=False) from None


@pytest.fixture
def reapipe_transport(reapipe_episode: "Episode") -> "httpx.MockTransport":
    """An httpx transport, for a sync or an async client, that answers from this test's episode."""
    from reapipe.serve.in_process import transport_of

    return transport_of(reapipe_episode)


@pytest.fixture
def reapipe_url(reapipe_episode: "Episode", _reapipe_server: "Callable[[Served], BackgroundServer]") -> Iterator[str]:
    """The base URL of this test's episode. MCP is at `/mcp` below it."""
    with _reapipe_server(reapipe_episode.served).mounted(reapipe_episode) as urls:
        yield urls.base


@pytest.fixture
def reapipe_browser_url(
    reapipe_episode: "Episode", _reapipe_server: "Callable[[Served], BackgroundServer]"
) -> Iterator[str | None]:
    """Where a browser opens the recorded web interface on this test's episode."""
    with _reapipe_server(reapipe_episode.served).mounted(reapipe_episode) as urls:
        yield urls.browser


@pytest.fixture(scope="session")
def _reapipe_load() -> "Callable[..., Environment]":
    from reapipe.library import load

    return cache(load)


@pytest.fixture(scope="session")
def _reapipe_server() -> "Iterator[Callable[[Served], BackgroundServer]]":
    from reapipe.serve.in_process import BackgroundServer

    with ExitStack() as servers:
        yield cache(lambda served: servers.enter_context(BackgroundServer(served)))
