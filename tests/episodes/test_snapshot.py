"""A saved snapshot goes on exactly as its episode would have."""

import json
import subprocess
import sys

import pytest

from reapipe import Refusal
from tests.support.episodes import REPO, add, corpus, shop, tool_for
from tests.support.paths import GITEA

RESUME = """
import json, sys, reapipe
episode = reapipe.load(sys.argv[1]).resume(sys.argv[2])
texts = [episode.call(*call).text for call in json.load(sys.stdin)]
print(json.dumps([texts, episode.har(), repr(episode.diff()), repr(episode.score()), episode.seed]))
"""


def test_another_process_gives_the_same_answers_after_loading(tmp_path):
    gitea = corpus("gitea")
    create, label = tool_for(gitea, "POST", "{repo}/issues"), tool_for(gitea, "POST", "{repo}/labels")
    episode = gitea.start(seed=3)
    episode.call(create, REPO | {"body": {"title": "Première", "body": "x"}})
    gone = episode.call(label, REPO | {"body": {"name": "odd", "color": "#ffffff"}}).body["id"]
    assert episode.call(tool_for(gitea, "DELETE", "{repo}/labels/{id}"), REPO | {"id": gone}).status == 204
    episode.snapshot().save(tmp_path / "moment.json")
    later = [
        (label, REPO | {"body": {"name": "even", "color": "#000000"}}),
        (create, REPO | {"body": {"title": "Second"}}),
        (tool_for(gitea, "GET", "{repo}/issues"), REPO),
    ]
    command = [sys.executable, "-c", RESUME, GITEA, tmp_path / "moment.json"]
    there = subprocess.run(command, input=json.dumps(later), capture_output=True, text=True, check=True)
    texts = [episode.call(*call).text for call in later]
    assert json.loads(there.stdout) == [texts, episode.har(), repr(episode.diff()), repr(episode.score()), 3]
    assert json.loads(texts[0])["body"]["id"] > gone


@pytest.mark.parametrize("writes", [0, 1, 47, 50, 130])
def test_any_number_of_writes_survives_a_file(writes, tmp_path):
    episode = shop().start(log=False)
    for number in range(writes):
        made = add(episode, f"item {number}").body
        if number % 3 == 0:
            episode.call("delete_items_by_id", {"id": made["id"] - 1})
    episode.snapshot().save(tmp_path / "moment.json")
    resumed = shop().resume(tmp_path / "moment.json")
    for call in [("get_vaults_by_id", {"id": 1}), ("post_items", {"body": {"name": "last"}}), ("get_items",)]:
        assert resumed.call(*call).text == episode.call(*call).text
    assert (resumed.diff(), resumed.score()) == (episode.diff(), episode.score())
    resumed.reset()
    assert resumed.dump() == shop().start().dump()


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:-20], "is not a snapshot"),
        (lambda text: "[]", "is not a snapshot"),
        (lambda text: text.replace('"reapipe_snapshot":1', '"reapipe_snapshot":2'), "of version 2"),
        (lambda text: text.replace('"ev_', '"ev_0').replace('_sha256":"', '_sha256":"0'), "another capture"),
        (lambda text: text.replace('{"items":', '{"things":'), "'things' is damaged"),
        (lambda text: text.replace('"#position"', '"place"'), "'items' is damaged"),
    ],
)
def test_a_file_that_cannot_be_resumed_is_refused(damage, words, tmp_path):
    episode, path = shop().start(), tmp_path / "moment.json"
    add(episode, "nib")
    episode.snapshot().save(path)
    path.write_text(damage(path.read_text()))
    with pytest.raises(Refusal, match=words):
        shop().resume(path)


def test_a_path_that_cannot_be_used_is_refused(tmp_path):
    with pytest.raises(Refusal, match="Cannot read"):
        shop().resume(tmp_path / "absent.json")
    (tmp_path / "file").touch()
    for path in (tmp_path / "absent" / "moment.json", tmp_path / "file" / "moment.json"):
        with pytest.raises(Refusal, match="Cannot write"):
            shop().start().snapshot().save(path)
