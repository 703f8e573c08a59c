"""Each real application gives a thousand tasks that are worth training on."""

from collections import Counter

import pytest

from tests.tasks.applications import APPLICATIONS, application

pytestmark = [pytest.mark.integration, pytest.mark.exhaustive]


@pytest.mark.parametrize("name", APPLICATIONS)
def test_a_thousand_tasks_are_distinct_sure_often_long_and_hard_to_guess(name):
    environment = application(name)
    tasks = environment.tasks(1000)
    long = sum(len(task.solution) >= 8 for task in tasks)
    answers, reasons = (
        Counter(str(task.expected.answer) for task in tasks if task.kind == kind) for kind in ("question", "refusal")
    )
    shapes = {shape for task in tasks for shape in task.composition}
    writes = {tool.name for tool in environment.tools if environment.served.coverage(tool.name).writes}
    used = writes & {step.tool for task in tasks for step in task.solution}
    print(f"{name}: {long} long, {max(answers.values())} of {answers.total()} questions alike,", end=" ")
    print(f"{reasons.total()} to decline, {len(shapes)} shapes, {len(used)} of {len(writes)} writes")
    assert len({task.id for task in tasks}) == len({task.instruction for task in tasks}) == 1000
    assert long >= 1000 / 3
    assert max(answers.values()) <= answers.total() / 10
    assert len(reasons) == 3
    assert max(reasons.values()) <= (answers + reasons).total() / 10
    for task in tasks:
        episode = environment.start(task=task, log=False)
        for step in task.solution:
            episode.call(step.tool, step.arguments)
        episode.call("submit_answer", {"answer": task.expected.answer})
        assert (episode.score().reward, episode.score().doubted) == (1, 0), task.instruction
