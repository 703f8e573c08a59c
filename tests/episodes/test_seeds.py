"""A seed varies the start state through the learned writes."""

import json
import os
import subprocess
import sys

import pytest

import reapipe
from tests.support.episodes import REPO, corpus, tool_for
from tests.support.har import write_har
from tests.support.paths import APPLICATIONS, GITEA
from tests.support.serving import SHOP


@pytest.mark.parametrize("application", APPLICATIONS)
def test_each_seed_gives_another_sound_world_with_more_rows_and_other_values(application):
    environment = corpus(application)
    recorded, worlds, kinds = environment.start().snapshot(), set(), set()
    for seed in range(6):
        episode = environment.start(seed)
        assert (episode.diff(), episode.log) == ([], [])
        kinds |= {change.kind for change in episode.diff(recorded)}
        worlds.add(json.dumps(episode.dump()))
        episode.load(episode.dump())
    assert (len(worlds), kinds) == (6, {"created", "updated"})


def test_a_seed_gives_the_same_state_in_any_process():
    script = "import json, sys, reapipe; print(json.dumps(reapipe.load(sys.argv[1]).start(7).dump()))"
    here, variables = corpus("gitea").start(7).dump(), os.environ | {"PYTHONHASHSEED": "123"}
    there = subprocess.run([sys.executable, "-c", script, GITEA], capture_output=True, check=True, env=variables)
    assert json.loads(there.stdout) == here


def test_a_varied_world_keeps_the_application_s_rules():
    gitea = corpus("gitea")
    issues, labels = tool_for(gitea, "GET", "{repo}/issues"), tool_for(gitea, "GET", "{repo}/labels")
    for seed in range(20):
        episode = gitea.start(seed)
        listed = episode.call(issues, REPO | {"state": "all", "limit": 50}).body
        own = {label["id"] for label in episode.call(labels, REPO).body}
        assert len({issue["number"] for issue in listed}) == len({issue["title"] for issue in listed}) == len(listed)
        assert {label["id"] for issue in listed for label in issue["labels"]} <= own


def test_a_reset_returns_to_the_seed_s_state():
    gitea = corpus("gitea")
    episode = gitea.start(2)
    assert episode.call(tool_for(gitea, "POST", "/user/repos"), {"body": {"name": "scratch"}}).status == 201
    episode.reset()
    assert episode.dump() == gitea.start(2).dump() != gitea.start().dump()


def test_with_no_write_to_make_a_seed_changes_nothing(tmp_path):
    environment = reapipe.load(write_har(tmp_path / "reads.har", *SHOP[:3]))
    assert environment.start(1).dump() == environment.start().dump()
