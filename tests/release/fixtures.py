"""The files that the release wrote, and how to hold today's code to them. `make_fixtures.py` says what they are."""

import json
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
WRITTEN = HERE / "written"
SURFACE = tomllib.loads((HERE / "surface.toml").read_text(encoding="utf-8"))
TOOLS = json.loads((HERE / "tools.json").read_bytes())
EXAMPLES = list(TOOLS)
SNAPSHOTS = ["written", "unlogged", "loaded", "seeded", "task"]


def read(path):
    return json.loads(path.read_bytes())


def differing(episode, answered, *, headers=True):
    """Make the release's calls in order, and give each that now gets another answer, with both answers."""
    assert answered
    found = []
    for tool, arguments, expected in answered:
        result = episode.call(tool, arguments)
        content = json.loads(result.text)
        members = ["error"] if result.is_error else ["status", "headers", "body", "outline", "note"]
        answer = {name: content[name] for name in members if name in content}
        if not headers:
            answer, expected = ({**one, "headers": None} for one in (answer, expected))
        if answer != expected:
            found.append((tool, arguments, expected, answer))
    return found


def includes(new, old):
    """Whether a document holds all that an older one did. Its objects may have gained members."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(name in new and includes(new[name], old[name]) for name in old)
    if isinstance(old, list):
        return isinstance(new, list) and len(new) == len(old) and all(map(includes, new, old))
    return new == old


def lacking(document, members):
    """Which of these dotted members, such as "tasks.id seed", a document does not have."""

    def has(value, steps):
        if steps and isinstance(value, list):
            return bool(value) and all(has(item, steps) for item in value)
        return not steps or (isinstance(value, dict) and steps[0] in value and has(value[steps[0]], steps[1:]))

    return [member for member in members.split() if not has(document, member.split("."))]


def solved(environment, task):
    """An episode in which a task's own solution was carried out."""
    episode = environment.start(task=task)
    for step in task.solution:
        episode.call(step.tool, step.arguments)
    episode.call("submit_answer", {"answer": task.expected.answer})
    return episode
