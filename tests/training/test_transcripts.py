"""Reference solutions as chats, from the command and from Python."""

import json

import pytest
from msgspec.structs import replace
from openai.types.chat import ChatCompletionMessageParam, ChatCompletionToolParam
from pydantic import TypeAdapter

import reapipe
from reapipe.episodes.task import Expected
from reapipe.training.prompt import SYSTEM_PROMPT
from reapipe.training.transcripts import transcripts
from tests.support.commands import invoke

TASKS = """
version = 1

[[task]]
instruction = "Add a nib, and say what item 2 is."
split = "train"
answer = "ink"
call = [
    { tool = "post_items", arguments = { body = { name = "nib" } } },
    { tool = "get_items_by_id", arguments = { id = "2" } },
]

[[task]]
id = "add-jar"
instruction = "Add a jar."
split = "test"
call = [{ tool = "get_items" }, { tool = "post_items", arguments = { body = { name = "jar" } } }]
"""


@pytest.fixture
def export(shop_exam, tmp_path):
    (tmp_path / "tasks.toml").write_text(TASKS)
    return lambda *options, status=0: invoke(
        "transcripts", shop_exam.bundle, "--tasks", "tasks.toml", *options, cwd=tmp_path, status=status
    )


def chats(done):
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


def call(number, name, arguments):
    return [{"id": f"call0000{number}", "type": "function", "function": {"name": name, "arguments": arguments}}]


def test_trl_gets_arguments_as_objects(export, shop_exam):
    (chat,) = chats(export("--split", "train"))
    created, read = '{"status":201,"body":{"id":3,"name":"nib"}}', '{"status":200,"body":{"id":2,"name":"ink"}}'
    assert chat == {
        "messages": [
            {"role": "system", "content": SYSTEM_PROMPT},
            {"role": "user", "content": "Add a nib, and say what item 2 is."},
            {"role": "assistant", "content": "", "tool_calls": call(1, "post_items", {"body": {"name": "nib"}})},
            {"role": "tool", "tool_call_id": "call00001", "name": "post_items", "content": created},
            {"role": "assistant", "content": "", "tool_calls": call(2, "get_items_by_id", {"id": "2"})},
            {"role": "tool", "tool_call_id": "call00002", "name": "get_items_by_id", "content": read},
            {"role": "assistant", "content": "", "tool_calls": call(3, "submit_answer", {"answer": "ink"})},
        ],
        "tools": shop_exam.environment.start(task=shop_exam.tasks[0]).openai_tools(),
    }


def test_openai_gets_arguments_as_text(export):
    (chat,) = chats(export("--split", "test", "--format", "openai", "--system-prompt", "Be brief."))
    listed = '{"status":200,"body":[{"id":1,"name":"pen"},{"id":2,"name":"ink"}]}'
    assert chat["messages"] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Add a jar."},
        {"role": "assistant", "tool_calls": call(1, "get_items", "{}")},
        {"role": "tool", "tool_call_id": "call00001", "content": listed},
        {"role": "assistant", "tool_calls": call(2, "post_items", '{"body":{"name":"jar"}}')},
        {"role": "tool", "tool_call_id": "call00002", "content": '{"status":201,"body":{"id":3,"name":"jar"}}'},
        {"role": "assistant", "tool_calls": call(3, "submit_answer", "{}")},
    ]


def test_openai_s_own_types_take_its_format_and_not_the_other(export):
    def checked(chat):
        tools = TypeAdapter(list[ChatCompletionToolParam]).validate_python(chat["tools"])
        messages = (adapter := TypeAdapter(list[ChatCompletionMessageParam])).validate_python(chat["messages"])
        return {"messages": adapter.dump_python(messages, mode="json", warnings="error"), "tools": tools}

    chat = chats(export("--format", "openai"))[0]
    assert checked(chat) == chat
    with pytest.raises(ValueError, match="arguments"):
        checked(chats(export())[0])


def test_an_agent_that_repeats_a_generated_task_s_chat_sees_the_same_and_scores_1(gitea_exam, tmp_path):
    environment = gitea_exam.environment
    exported = chats(invoke("transcripts", gitea_exam.bundle, "--count", 12, "--seed", 5, cwd=tmp_path))
    for task, chat in zip(environment.tasks(12, seed=5), exported, strict=True):
        episode, (_, asked, *turns) = environment.start(task=task), chat["messages"]
        shown = [episode.call(**turn["tool_calls"][0]["function"]).text for turn in turns[::2]]
        assert (asked["content"], chat["tools"]) == (task.instruction, episode.openai_tools())
        assert shown[:-1] == [turn["content"] for turn in turns[1::2]]
        assert (episode.score().reward, episode.score().ended) == (1, "submitted")


def test_a_chat_lists_only_the_tools_that_its_task_offers(shop_exam):
    (chat,) = transcripts(shop_exam.environment, [replace(shop_exam.tasks[0], tools=("post_items",))])
    assert [tool["function"]["name"] for tool in chat["tools"]] == ["post_items", "submit_answer"]


@pytest.mark.parametrize("answer", [0, False, "no_match"])
def test_an_answer_is_handed_in_even_if_it_is_falsy_or_needs_no_call(shop_exam, answer):
    task = replace(shop_exam.tasks[2], solution=(), expected=Expected(answer=answer))
    (chat,) = transcripts(shop_exam.environment, [task], system_prompt="")
    assert [message["role"] for message in chat["messages"]] == ["user", "assistant"]
    assert chat["messages"][1]["tool_calls"] == call(1, "submit_answer", {"answer": answer})


def test_changing_a_chat_leaves_its_task_alone(shop_exam):
    (chat,) = transcripts(shop_exam.environment, shop_exam.tasks[:1])
    chat["messages"][2]["tool_calls"][0]["function"]["arguments"]["body"].clear()
    assert shop_exam.tasks[0].solution[0].arguments == {"body": {"name": "nib"}}


def test_a_solution_that_falls_short_is_refused(shop_exam):
    both = shop_exam.tasks[1]
    with pytest.raises(reapipe.Refusal, match=rf"transcripts: .* {both.id} scores 0\.5, not 1"):
        transcripts(shop_exam.environment, [replace(both, solution=both.solution[:1])])


def test_a_solution_that_cannot_be_finished_is_refused_and_nothing_is_printed(export, tmp_path):
    (tmp_path / "tasks.toml").write_text(TASKS + "max_calls = 2\n")
    done = export(status=1)
    assert "add-jar" in done.stderr and done.stdout == ""


def test_an_unknown_format_is_refused(shop_exam):
    with pytest.raises(reapipe.Refusal, match="no format 'sharegpt'"):
        transcripts(shop_exam.environment, shop_exam.tasks, format="sharegpt")
