"""The example of batch rollouts in docs/training.md."""

import re

from tests.support.har import write_har
from tests.support.paths import ROOT
from tests.support.serving import SHOP


def test_the_reference_agent_solves_every_task(tmp_path, monkeypatch):
    example = re.findall("```python\n(.*?)```", (ROOT / "docs/training.md").read_text("utf-8"), re.DOTALL)[0]
    write_har(tmp_path / "shop.har", *SHOP)
    monkeypatch.chdir(tmp_path)
    exec(example, names := {})
    assert {rollout.reward for rollout in names["done"]} == {1}
