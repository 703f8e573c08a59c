"""Bundles in the real agentenv framework, with a process in place of the container."""

import json
import os
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from reapipe.episodes.loading import load_bundle
from tests.bundle.image import instructions
from tests.support.commands import invoke
from tests.support.har import entry, write_har
from tests.support.model_server import reference_calls
from tests.support.needs import need
from tests.support.paths import APPLICATIONS, capture_of
from tests.support.ports import free_port
from tests.support.processes import listening, run
from tests.support.serving import SHOP, rpc

pytestmark = pytest.mark.integration

FRAMEWORK = Path(__file__).with_name("framework")
REAPIPE = [sys.executable, "-m", "reapipe"]

UNUSED_MODEL = {"LITELLM_BASE_URL": f"http://127.0.0.1:{free_port()}", "LITELLM_API_KEY": "unused"}

SEED_CHECK = """\
import json

from agentenv_protocol.client import get_data


async def verify(mcp_url):
    state = (await get_data(mcp_url.removesuffix("/mcp"))).parts[0].data
    return [{"id": "seeded", "result": "planted-by-the-seed" in json.dumps(state), "description": "the seed is held"}]
"""


@pytest.fixture(scope="module")
def programs():
    folder = need(os.environ.get("AGENTENV_VENV"), "AGENTENV_VENV is not set: see .ci/install.d/agentenv.sh")
    return Path(folder) / "bin"


@pytest.fixture
def bundle(gitea_bundle, tmp_path):
    """The Gitea bundle, deployed without the gateway, which needs Compose."""
    copy = Path(shutil.copytree(gitea_bundle, tmp_path / "gitea"))
    with (copy / "envs/gitea/env.toml").open("a") as file:
        file.write('env_provider_type = "server"\n')
    return copy


@pytest.fixture
def agent_env_run(programs, gitea_image, tmp_path):
    def run_bundle(bundle, command=gitea_image.command, options=(), script=None):
        image = {"command": command, "env": gitea_image.env, "root": str(gitea_image.root), "port": free_port()}
        agent = [str(programs / "python"), str(FRAMEWORK / "scripted_agent.py"), json.dumps(script)]
        image["agent"] = {"command": agent, "env": {}, "port": free_port()}
        env = {"PYTHONPATH": FRAMEWORK, "PROCESS_SANDBOX": json.dumps(image), "XDG_STATE_HOME": tmp_path / "state"}
        env |= UNUSED_MODEL if options else {}
        return run(programs / "agent-env", "run", bundle, "--sandbox", "process", *options, cwd=tmp_path, env=env)

    return run_bundle


def test_the_smoke_task_scores_one(agent_env_run, bundle):
    assert "passed (serve: 1)" in agent_env_run(bundle)


def test_the_smoke_task_scores_zero_when_a_tool_is_missing(agent_env_run, bundle, gitea_image):
    last = load_bundle(bundle).catalog.tools[-1].name
    assert "(serve: 0)" in agent_env_run(bundle, [*gitea_image.command, "--exclude", last])


def test_a_seed_reaches_the_state(agent_env_run, bundle):
    state = json.dumps(load_bundle(bundle).environment.start().dump())
    assert '"bug"' in state
    task = json.loads((bundle / "tasks/smoke.json").read_text())
    task.insert(1, {"id": "seed", "type": "load_artifact", "env_id": "gitea", "artifact_id": "seed"})
    task.append(task[-1] | {"id": "seeded", "file_artifact_id": "seeded", "verifier_id": "seeded"})
    files = {
        "artifacts/seed/artifact.toml": 'type = "environment"\nenvironment_name = "gitea"\n',
        "artifacts/seed/state.json": state.replace('"bug"', '"planted-by-the-seed"'),
        "artifacts/seeded/verify.py": SEED_CHECK,
        "tasks/smoke.json": json.dumps(task),
    }
    for name, text in files.items():
        (bundle / name).parent.mkdir(exist_ok=True)
        (bundle / name).write_text(text)
    summary = agent_env_run(bundle)
    assert "serve: 1" in summary
    assert "seeded: 1" in summary


@pytest.mark.parametrize("name", ["gitea", "gateway"])
def test_a_bundle_as_built_passes_a_dry_run(programs, tmp_path, name):
    run(*REAPIPE, "build", capture_of("gitea"), tmp_path / name, "--name", name)
    command = [programs / "agent-env", "run", tmp_path / name, "--dry-run", "--sandbox", "modal"]
    assert "smoke" in run(*command, cwd=tmp_path, env={"XDG_STATE_HOME": tmp_path / "state"})


@pytest.fixture
def task_bundle(shop_exam, tmp_path):
    capture = write_har(tmp_path / "shop.har", *SHOP)
    invoke("build", capture, "shop", "--name", "shop", "--agent-tasks", shop_exam.file, cwd=tmp_path)
    return tmp_path / "shop"


@pytest.fixture
def run_task_bundle(agent_env_run, task_bundle, gitea_image):
    """Its steps as they were built, with an agent that makes the calls that a script has for its instruction."""
    bundle = task_bundle
    with (bundle / "envs/shop/env.toml").open("a") as file:
        file.write('env_provider_type = "server"\n')
    (bundle / "agents/scripted").mkdir(parents=True)
    (bundle / "agents/scripted/Dockerfile").write_text("FROM python:3.11\n")
    *program, _ = json.loads(dict(instructions((bundle / "envs/shop/Dockerfile").read_text()))["CMD"])
    command = [*gitea_image.program(program), str(bundle / "envs/shop")]
    return lambda *options, script=None: agent_env_run(bundle, command, options, script)


@pytest.mark.parametrize(("number", "made", "reward"), [(2, 2, "1"), (2, 1, "0"), (1, 1, "0.5")])
def test_an_agent_task_scores_the_reward(run_task_bundle, shop_exam, number, made, reward):
    task = shop_exam.tasks[number]
    script = {task.instruction: reference_calls(task)[:made]}
    summary = run_task_bundle("--task", f"{number + 1:03}-{task.id}", "--agent", "scripted", script=script)
    assert f"(reward: {reward})" in summary


def test_the_smoke_task_scores_one_beside_agent_tasks(run_task_bundle):
    assert "passed (serve: 1)" in run_task_bundle("--task", "smoke")


def test_a_bundle_with_generated_tasks_passes_a_dry_run_with_a_built_in_agent(programs, tmp_path):
    run(*REAPIPE, "build", capture_of("gitea"), tmp_path / "gitea", "--agent-tasks", "8")
    command = [programs / "agent-env", "run", tmp_path / "gitea", "--dry-run", "--sandbox", "modal", "--agent", "pi"]
    printed = run(*command, cwd=tmp_path, env=UNUSED_MODEL | {"XDG_STATE_HOME": tmp_path / "state"})
    tasks = [path.stem for path in (tmp_path / "gitea/tasks").glob("0*.json")]
    assert len(tasks) == 8
    assert all(task in printed for task in tasks)


@pytest.fixture
def gateway_to(programs, tmp_path):
    @contextmanager
    def gateway_to(*command):
        ours, theirs = free_port(), free_port()
        with listening(command, ours, env={"MCP_PORT": ours}) as base:
            env = {
                "MCP_HOST": "127.0.0.1",
                "MCP_PORT": theirs,
                "INTERNAL_MCP_SERVERS": f"copy={base}/mcp",
                "REST_PROXY_URLS": f"mcp-copy={base}",
                "GATEWAY_TRAJECTORY_FILE": tmp_path / "trajectory.jsonl",
            }
            command = [programs / "python", "-m", "agent_env.env.gateway.entrypoint"]
            with listening(command, theirs, cwd=tmp_path, env=env) as gateway:
                yield gateway

    return gateway_to


@pytest.fixture
def through_gateway(programs, gateway_to):
    def call(source, *calls):
        with gateway_to(*REAPIPE, "serve", source) as gateway:
            printed = run(programs / "python", FRAMEWORK / "call_tools.py", f"{gateway}/mcp", json.dumps(calls))
        return json.loads(printed.splitlines()[0])

    return call


@pytest.mark.parametrize("application", APPLICATIONS)
def test_the_gateway_lists_every_tool(through_gateway, application, tmp_path):
    run(*REAPIPE, "build", capture_of(application), tmp_path / "bundle")
    served = {tool.name for tool in load_bundle(tmp_path / "bundle").catalog.tools}
    assert served
    assert served <= set(through_gateway(tmp_path / "bundle")["tools"])


def test_arguments_that_the_gateway_would_drop_or_parse_still_arrive(through_gateway, tmp_path):
    queries = ["_start=0", "_start=1", "model_config=a", 'where={"a":1}', 'where={"a":2}']
    capture = write_har(
        tmp_path / "odd.har", *(entry("GET", f"/api/echo?{q}", [f"answer {n}"]) for n, q in enumerate(queries))
    )
    run(*REAPIPE, "build", capture, tmp_path / "bundle")
    served = load_bundle(tmp_path / "bundle")
    calls = [served.catalog.arguments(record.request) for record in served.environment.recordings.by_ordinal.values()]
    results = through_gateway(tmp_path / "bundle", *calls)["results"]
    assert [result["body"] for result in results] == [[f"answer {n}"] for n in range(len(queries))]


def test_with_the_settings_of_the_image_an_unrecorded_filter_arrives_too(through_gateway, tmp_path, monkeypatch):
    run(*REAPIPE, "build", capture_of("gitea"), tmp_path / "bundle", "--name", "gitea")
    for instruction, settings in instructions((tmp_path / "bundle/envs/gitea/Dockerfile").read_text()):
        for name, value in re.findall(r"(REAPIPE_\w+)=(\S+)", settings) if instruction == "ENV" else ():
            monkeypatch.setenv(name, value)
    call = ("get_repos_labels_by_owner_repo", {"owner": "mara", "repo": "storefront", "q": "bug"})
    (result,) = through_gateway(tmp_path / "bundle", call)["results"]
    assert [label["name"] for label in result["body"]] == ["bug"]


def test_a_task_and_its_reward_pass_through_the_gateway(programs, gateway_to, task_bundle, shop_exam):
    (seed,) = task_bundle.glob("artifacts/seed-003-*/task.json")
    add = rpc("data/add", {"parts": [{"kind": "data", "data": json.loads(seed.read_text())}]})
    verify = "import asyncio, sys, verify; print(asyncio.run(verify.verify(sys.argv[1]))[0]['score'])"
    with gateway_to(sys.executable, "-m", "reapipe.training.adapters.agentenv", task_bundle) as gateway:
        assert httpx.post(f"{gateway}/agentenv", json=add, trust_env=False).json()["result"] == {}
        calls = json.dumps(reference_calls(shop_exam.tasks[2]))
        run(programs / "python", FRAMEWORK / "call_tools.py", f"{gateway}/mcp", calls)
        printed = run(programs / "python", "-Bc", verify, f"{gateway}/mcp", cwd=task_bundle / "artifacts/reward")
    assert float(printed.splitlines()[0]) == 1
