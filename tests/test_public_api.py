"""What `import reapipe` offers, and what it costs."""

import re
import subprocess
import sys

import pytest

import reapipe
from tests.support.commands import invoke, write_shop
from tests.support.paths import GITEA, ROOT

PUBLIC = {
    *("load", "Environment", "Episode", "Result", "Doubt", "Snapshot", "Change", "Score", "Task", "Refusal"),
    *("Client", "RemoteEpisode", "ServerError"),
    *("transcripts", "rollouts", "Rollout", "ChatAgent"),
    *("Rules", "Call", "Reply", "ApiError", "State", "Table", "Row"),
}


def modules_after(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_the_public_names_are_these_and_each_is_documented():
    assert set(reapipe.__all__) == set(dir(reapipe)) == PUBLIC
    manual = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
    for name in PUBLIC:
        assert getattr(reapipe, name).__name__ == name
        assert f"`{name}" in manual or f"reapipe.{name}" in manual
    with pytest.raises(AttributeError, match="Served"):
        _ = reapipe.Served


def test_the_manual_s_examples_run(tmp_path, monkeypatch):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python-api.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    variables = {}
    exec("".join(examples).replace('"pipelines/gitea/capture.har.gz"', repr(str(GITEA))), variables)
    assert variables["episode"].done


def test_importing_the_package_imports_nothing_else_of_it():
    assert {name for name in modules_after("import reapipe") if name.startswith("reapipe")} == {"reapipe"}


def test_the_client_needs_only_httpx():
    modules = modules_after("from reapipe import Client")
    assert not modules & {"msgspec", "orjson", "mcp", "reapipe.serve"}


def test_openai_is_not_imported_until_a_model_is_asked():
    assert "openai" not in modules_after("from reapipe import *; import reapipe.cli.eval, reapipe.cli.serve")


def test_a_bundle_runs_without_the_pipeline_the_learner_or_a_server(tmp_path):
    invoke("build", write_shop(tmp_path / "shop.har"), "out", cwd=tmp_path)
    episode = f"reapipe.load({str(tmp_path / 'out')!r}).start(seed=1)"
    modules = modules_after(f"import reapipe\nassert len({episode}.call('get_items').body) > 2")
    assert not modules & {"doit", "reapipe.pipeline", "reapipe.learn", "mcp", "uvicorn", "httpx"}


def test_a_missing_source_is_refused(tmp_path):
    with pytest.raises(reapipe.Refusal, match=r"absent\.har"):
        reapipe.load(tmp_path / "absent.har")
