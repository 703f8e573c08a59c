"""A training step against the real command, with the official MCP client as the agent."""

import json

import mcp
import pytest

from reapipe import Client, ServerError
from tests.support.commands import invoke
from tests.support.episodes import corpus
from tests.support.har import write_har
from tests.support.paths import GITEA
from tests.support.serving import SHOP, serving


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def shop_har(tmp_path_factory):
    return write_har(tmp_path_factory.mktemp("shop") / "shop.har", *SHOP)


@pytest.fixture(scope="module")
def server(shop_har):
    corpus("gitea")
    with serving(shop_har, GITEA, "--answers", "plain", variables={"REAPIPE_ADMIN_TOKEN": "sesame"}) as running:
        yield running


@pytest.mark.anyio
async def test_an_agent_solves_a_task_at_its_own_url(server):
    async with Client(server.url, "sesame") as client:
        (task,) = await client.tasks(1, environment="gitea", start=3)
        solved, idle = await client.start_many([{"environment": "gitea", "task": task, "count": 2}])
        assert (solved.instruction, solved.seed) == (task["instruction"], 3)
        async with mcp.Client(solved.mcp_url) as agent:
            assert (await agent.list_tools()).tools[-1].name == "submit_answer"
            for step in task["solution"]:
                result = await agent.call_tool(step["tool"], step.get("arguments", {}))
                assert json.loads(result.content[0].text).keys() <= {"status", "headers", "body"}
                assert result.meta["provenance"]["state"]["source"] == "state"
            await agent.call_tool("submit_answer", {"answer": task["expected"].get("answer")})
            assert (await agent.call_tool("submit_answer", {})).is_error
            scores = await client.score([solved, idle])
            await solved.close()
            with pytest.raises(mcp.MCPError, match="This episode was closed"):
                await agent.call_tool("submit_answer", {})
    assert [(score["reward"], score["ended"]) for score in scores] == [(1, "submitted"), (0, None)]


@pytest.mark.anyio
async def test_the_token_is_asked_for_and_never_logged(server):
    async with Client(server.mcp_url) as client:
        with pytest.raises(ServerError, match="unauthorized"):
            await client.start("gitea")
    assert server.log[-1]["environments"][1:] == ["gitea"] and "sesame" not in json.dumps(server.log)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "Two environments are called"),
        (["--stdio"], "--stdio is for one environment"),
        (["--name", "x"], "A name is for one environment"),
        (["--state", "state.json"], "are for one SOURCE"),
        (["--admin-token", ""], "The admin token is blank"),
    ],
)
def test_what_cannot_be_served_together_is_refused(flags, words, shop_har, tmp_path):
    done = invoke("serve", shop_har, shop_har, *flags, cwd=tmp_path, status=None)
    assert done.status and words in done.stderr
