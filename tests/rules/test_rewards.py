"""Tasks and rewards where rules write."""

from tests.support.ruled import ruled_shop

HIDING = """
rules.add_columns("items", {"hidden_at": None})

@rules.%s
def hide(call, state):
    state["items"].get(call.path["id"])["hidden_at"] = state.now.isoformat()
    return reapipe.Reply(204)
"""
WRITTEN = """
[[task]]
instruction = "Hide the pen, and call the ink dye."
call = [
    { tool = "hide", arguments = { id = 1 } },
    { tool = "patch_items_by_id", arguments = { id = 2, body = { name = "dye" } } },
]
"""


def reward(shop, task, calls):
    episode = shop.start(task=task)
    for tool, arguments in calls:
        assert episode.call(tool, arguments).status < 400
    return episode.score().reward


def test_tasks_are_made_for_a_replaced_tool_and_its_clock_is_no_part_of_them(tmp_path):
    rule = """
    @rules.tool("patch_items_by_id")
    def rename(call, state):
        item = state["items"].get(call.path["id"])
        item.update(name=call.body["name"], created=state.now.isoformat())
        return item
    """
    shop = ruled_shop(tmp_path, rule)
    tasks = [task for task in shop.tasks(30) if task.solution[-1].tool == "patch_items_by_id"]
    assert tasks
    for task in tasks:
        assert "created" in task.expected.stamps["items"]
        episode = shop.start(task=task)
        assert episode.score().reward == 0
        if not any(step.takes for step in task.solution):
            for step in task.solution:
                episode.call(step.tool, step.arguments)
            assert episode.score().reward == 1


def test_a_clock_that_is_set_unasked_is_a_stray(tmp_path):
    shop = ruled_shop(tmp_path, HIDING % 'tool("delete_items_by_id")')
    task = next(
        task
        for task in shop.tasks(30, depth=1)
        if task.kind == "write" and task.solution[-1].tool == "patch_items_by_id"
    )
    calls = [(step.tool, step.arguments) for step in task.solution]
    assert [reward(shop, task, calls), reward(shop, task, [*calls, ("delete_items_by_id", {"id": 1})])] == [1, 0.5]
    assert any(task.instruction.startswith("Delete the item") for task in shop.tasks(30, depth=1))


def test_an_added_routes_clock_must_be_set_at_any_time(tmp_path):
    shop = ruled_shop(tmp_path, HIDING % 'route("POST /api/items/{id}/hide")')
    (tmp_path / "tasks.toml").write_text(WRITTEN)
    (task,) = shop.read_tasks(tmp_path / "tasks.toml")
    calls = [(step.tool, step.arguments) for step in task.solution]
    assert [reward(shop, task, made) for made in (calls, calls[::-1], calls[1:])] == [1, 1, 0.5]


def test_a_write_that_is_refused_later_on_keeps_its_exact_values(tmp_path):
    rule = """
    @rules.tool("patch_items_by_id")
    def until_the_summer(call, state, learned):
        return learned(call) if state.now.isoformat() < "2026-06" else reapipe.Reply(403)
    """
    shop = ruled_shop(tmp_path, HIDING % 'route("POST /api/items/{id}/hide")', rule)
    (tmp_path / "tasks.toml").write_text(WRITTEN)
    (task,) = shop.read_tasks(tmp_path / "tasks.toml")
    assert reward(shop, task, [("hide", {"id": 1}), ("patch_items_by_id", {"id": 2, "body": {"name": "tar"}})]) == 0.5
