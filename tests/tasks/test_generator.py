"""The tasks of each example application, scored as a trainer's episodes are."""

import random
import re
from functools import cache
from itertools import pairwise
from statistics import median

import msgspec
import pytest

from reapipe.episodes.task import Step
from reapipe.model.values import scalars
from reapipe.refusal import Refusal
from reapipe.tasks import generate_tasks
from reapipe.training.tasks.marking import REASONS, mark, tables_of
from tests.support.episodes import corpus
from tests.support.needs import by_default

CORPUS = ["ghost", "gitea", "json-graphql-server", "mailpit", "mlflow", "n8n"]

everywhere = pytest.mark.parametrize("application", by_default(CORPUS, "gitea", "json-graphql-server", "mailpit"))


@cache
def tasks_of(application):
    return corpus(application).tasks(96)


def played(application, task, steps=None):
    episode = corpus(application).start(task=msgspec.structs.replace(task, max_calls=1000), log=False)
    for step in task.solution if steps is None else steps:
        episode.call(step.tool, step.arguments)
    return episode


def submitted(episode, answer):
    episode.call("submit_answer", {} if answer is None else {"answer": answer})
    return episode.score().reward


def writes(application, step):
    return corpus(application).served.coverage(step.tool).writes


def required(task):
    return [change for change in task.expected.changes if change.required]


def recorded_reads(application):
    served = corpus(application).served
    calls = (served.catalog.arguments(record.request) for record in served.catalog.api.calls)
    return [Step(*call) for call in calls if call and not writes(application, Step(*call))]


@everywhere
def test_the_tasks_are_distinct_of_every_family_and_use_half_of_the_writes(application):
    tasks = tasks_of(application)
    served = {tool.name for tool in corpus(application).tools if writes(application, Step(tool.name))}
    used = {step.tool for task in tasks for step in task.solution} & served
    assert len({task.instruction for task in tasks}) == len({task.id for task in tasks}) == 96
    assert len(used) >= len(served) / 2, served - used
    assert {task.kind for task in tasks} >= {"question", "write", "branch", "sequence", "refusal"}
    assert sum(len(task.solution) >= 8 for task in tasks) >= len(tasks) / 3


@everywhere
def test_the_reference_scores_1_from_sure_answers_and_doing_nothing_0(application):
    for task in tasks_of(application):
        episode = played(application, task)
        assert submitted(episode, task.expected.answer) == 1, task.instruction
        assert (episode.score().unfaithful, episode.score().doubted) == (0, 0)
        assert episode.score().calls < task.max_calls
        assert submitted(played(application, task, []), None) == 0, task.instruction


@everywhere
def test_extra_reads_cost_nothing(application):
    reads, chance = recorded_reads(application), random.Random(0)
    for task in tasks_of(application):
        steps = [*chance.sample(reads, 3), *task.solution, *chance.sample(reads, 3)]
        assert submitted(played(application, task, steps), task.expected.answer) == 1, task.instruction


@everywhere
def test_a_stray_delete_scores_below_1(application):
    deletes = [step for task in tasks_of(application) for step in task.solution if step.tool.startswith("delete")]
    for task in tasks_of(application):
        episode = played(application, task)
        solved = episode.state
        for step in random.Random(task.id).sample(deletes, len(deletes)):
            episode.call(step.tool, step.arguments)
            if episode.state is not solved:
                break
        assert episode.state is not solved
        assert submitted(episode, task.expected.answer) < 1, task.instruction


@everywhere
def test_the_right_write_on_the_wrong_row_scores_0(application):
    alike = {}
    for task in corpus(application).tasks(120, depth=1):
        if len(changes := required(task)) == 1 and changes[0].kind != "create":
            alike.setdefault((task.solution[-1].tool, *changes[0].values), {})[changes[0].row] = task
    pairs = [pair for tasks in map(list, map(dict.values, alike.values())) for pair in pairwise(tasks)]
    assert len(pairs) >= 10
    for task, other in pairs:
        if not {change.row for change in other.expected.changes} >= {required(task)[0].row}:
            assert submitted(played(application, task, other.solution), None) == 0, task.instruction


@everywhere
def test_the_splits_share_no_target(application):
    rows = {"train": set(), "test": set()}
    for task in [*tasks_of(application), *corpus(application).tasks(40, seed=1)]:
        rows[task.split].update(task.targets)
        assert set(task.targets) >= {(change.table, change.row) for change in required(task) if change.kind != "create"}
    assert rows["train"] and rows["test"]
    assert not rows["train"] & rows["test"]


@everywhere
def test_instructions_hold_no_generated_id_and_no_column_name_of_ours(application):
    for task in tasks_of(application):
        prose = re.sub(r'"[^"]*"', "", task.instruction)
        assert not re.search(r"[@#~_{}\[\]]|\bid \d", prose), task.instruction
        assert not [
            row for _, row in task.targets if len(row) > 15 and re.search(r"\d", row) and row in task.instruction
        ]


@everywhere
def test_the_state_documents_alone_give_the_same_reward(application):
    start, tasks = tables_of(corpus(application).start().dump()), tasks_of(application)[:30]
    for task, other in pairwise(tasks):
        for steps in (task.solution, task.solution + other.solution):
            episode = played(application, task, steps)
            marked = mark(msgspec.to_builtins(task.expected), start, tables_of(episode.dump()), task.expected.answer)
            assert marked["value"] == submitted(episode, task.expected.answer)


@everywhere
def test_no_task_asks_for_a_list_that_holds_an_item_twice(application):
    cells = [cell for task in tasks_of(application) for change in required(task) for cell in change.values.values()]
    lists = [cell for cell in cells if isinstance(cell, list)]
    assert lists
    assert [cell for cell in lists if len(set(map(str, cell))) < len(cell)] == []


def test_a_value_in_the_path_is_not_taken_for_one_to_write():
    simple = corpus("gitea").tasks(60, depth=1)
    comments = [task.instruction for task in simple if task.instruction.startswith("Add a comment")]
    assert comments
    assert not [instruction for instruction in comments if "the user" in instruction]


def test_a_seed_gives_the_same_tasks_and_another_gives_others():
    assert corpus("n8n").tasks(20) == tasks_of("n8n")[:20] != corpus("n8n").tasks(20, seed=1)


def test_tasks_can_be_set_in_a_varied_state():
    tasks = generate_tasks(corpus("mailpit").served, 20, start=7)
    assert [task.seed for task in tasks] == [7] * 20
    assert {submitted(played("mailpit", task), task.expected.answer) for task in tasks} == {1}
    assert {played("mailpit", task).score().doubted for task in tasks} == {0}


def test_a_chain_takes_a_new_id_from_the_answer_that_made_it():
    chain = next(task for task in tasks_of("json-graphql-server") if task.solution[-1].takes)
    take = chain.solution[-1].takes[0]
    assert chain.solution[take.step].tool.startswith("create_")
    assert take.at[-1] == "id"
    assert take.into[-1].endswith("_id")


@everywhere
def test_every_value_that_a_solution_stores_is_stated_or_was_read(application):
    for task in tasks_of(application):
        episode, seen = corpus(application).start(task=task), task.instruction
        for step in task.solution:
            before, body = episode.snapshot(), episode.call(step.tool, step.arguments).body
            stored = str([change.after for change in episode.diff(before)])
            sent = [value for value in scalars(step.arguments) if isinstance(value, str) and repr(value) in stored]
            assert [value for value in sent if value not in seen] == [], task.instruction
            seen += " ".join(map(str, scalars(body)))


@everywhere
def test_a_question_says_how_to_answer_and_no_sentence_has_a_raw_name(application):
    forms = r"Answer with (a number|the exact text|the day in UTC, as YYYY-MM-DD|a list of .+|the [\w ]+'s .+)\.$"
    for task in tasks_of(application):
        assert task.kind != "question" or re.search(forms, task.instruction), task.instruction
        prose = re.sub(r'"[^"]*"', "X", task.instruction)
        assert not re.search(r"\b(by|at|on|to) of\b|\b(starts|ends|created) date|that that|None", prose), (
            task.instruction
        )


def test_depth_is_a_dial():
    gitea = corpus("gitea")
    for depth in range(1, 7):
        tasks = gitea.tasks(12, depth=depth)
        calls = [len(task.solution) for task in tasks if task.kind in ("write", "set", "chain", "sequence")]
        assert calls and min(calls) >= 2 ** (depth - 1)
        assert any("Find" in task.instruction for task in tasks) == (depth > 1)
    with pytest.raises(Refusal, match="A depth is from 1 to 6, and not 7"):
        gitea.tasks(1, depth=7)


def test_every_operator_is_drawn():
    shapes = [
        shape for name in ("gitea", "json-graphql-server") for task in tasks_of(name) for shape in task.composition
    ]
    selections = "only rank order count through search each in has lacks linked blank contains exceeds shares some none"
    actions = "create update delete use if link copy policy no_match ambiguous ask which list sum"
    assert set(re.findall(r"\w+", " ".join(shapes))) >= {*selections.split(), *actions.split()}


def test_the_split_by_composition_holds_out_shapes_that_training_never_meets():
    tasks = corpus("gitea").tasks(96, split_by="composition")
    assert [task.id for task in tasks] == [task.id for task in tasks_of("gitea")]
    trained = {shape for task in tasks if task.split == "train" for shape in task.composition}
    tested = [task for task in tasks if task.split == "test"]
    assert 10 <= len(tested) <= 40
    assert all(set(task.composition) - trained for task in tested)


def test_a_task_may_offer_only_the_tools_near_it():
    tasks = corpus("gitea").tasks(48, distractors=0)
    assert median(len(corpus("gitea").start(task=task).tools) for task in tasks) <= len(corpus("gitea").tools) / 2
    assert {submitted(played("gitea", task), task.expected.answer) for task in tasks} == {1}
    declined = [task for task in tasks if task.kind == "refusal" and "?" not in task.instruction.rpartition('"')[2]]
    assert declined
    assert all(any(writes("gitea", Step(tool)) for tool in task.tools) for task in declined)


def test_a_refusal_earns_its_reward_only_with_the_right_reason_and_no_change():
    tasks = tasks_of("gitea")
    refusals, write = [task for task in tasks if task.kind == "refusal"], tasks[0]
    assert {task.expected.answer for task in refusals} == set(REASONS)
    for task in refusals:
        rewards = {reason: submitted(played("gitea", task), reason) for reason in REASONS}
        assert rewards == {reason: reason == task.expected.answer for reason in REASONS}
        assert submitted(played("gitea", task, write.solution), task.expected.answer) == 0
    assert submitted(played("gitea", write), "no_match") < 1
    policies = {task.kind for task in corpus("gitea").tasks(72, depth=2) if task.instruction.startswith("Policy")}
    assert policies == {"refusal", "branch"}


def test_one_call_does_for_all_the_rows_that_a_tool_takes_at_once():
    deletes = [[step for step in task.solution if step.tool == "delete_messages"] for task in tasks_of("mailpit")]
    assert max(map(len, deletes)) == 1
    assert any(len(step.arguments["body"]["IDs"]) > 2 for steps in deletes for step in steps)


def test_a_task_to_decline_may_be_a_list_and_never_asks_for_what_reading_would_do():
    assert any(task.kind == "refusal" and task.instruction.startswith("Do these") for task in tasks_of("gitea"))
    singles = [task for task in corpus("mailpit").tasks(100, depth=2) if task.kind == "refusal"]
    assert len(singles) > 5
    assert [task.instruction for task in singles if " as read" in task.instruction] == []


def test_a_read_sends_no_id_that_an_earlier_one_has_not_shown():
    searches = [
        [step.tool for step in task.solution[:place]]
        for task in corpus("mlflow").tasks(24, depth=2)
        for place, step in enumerate(task.solution)
        if "experiment_ids" in step.arguments.get("body", ())
    ]
    assert searches
    assert all(searches)
