"""Doubt through the Python API: in results, logs and scores, under `strict`, and in every file that holds a state."""

import json

import pytest

import reapipe
from reapipe.engine.environment import InvalidState
from reapipe.model.exchange import Request
from reapipe.tasks import task_from_calls
from tests.support.doubts import ADD, MARK, REASSIGN, REMOVE, RETITLE, after, doubted, loaded
from tests.support.episodes import add, corpus, shop

READS = [("get_books", {}), ("get_authors", {}), *(("get_books_by_id", {"id": key}) for key in range(11, 16))]


def seen(episode):
    results = (episode.call(*read) for read in READS)
    return [(result.content, set(result.doubts)) for result in results]


def book(document, key):
    return next(one for one in document["rea_state"]["entities"] if (one["type"], one["id"]) == ("/api/books", key))


def test_a_sure_call_shows_no_doubt():
    episode = loaded().start()
    result = episode.call(*RETITLE)
    assert (result.status, result.doubts, episode.score().doubted) == (200, (), 0)
    assert "doubt" not in json.dumps([result.meta, episode.har(), episode.dump()])
    assert episode.call("no_such_tool").doubts == ()


def test_a_doubted_call_says_so_in_its_result_its_log_and_its_score():
    episode = loaded().start()
    (doubt,) = episode.call(*REASSIGN).doubts
    assert isinstance(doubt, reapipe.Doubt) and doubt.reason == "assumed" and "author_id" in doubt.note
    later = episode.call("get_books_by_id", {"id": 12})
    assert {("inherited", "/title"), ("inherited", "/author")} <= doubted(later)
    assert not {"", "/id"} & {pointer for _, pointer in doubted(later)}
    assert episode.call("get_books_by_id", {"id": 14}).doubts == ()

    assert [call.answer.doubts for call in episode.log] == [(doubt,), later.doubts, ()]
    _, read, sure = (entry["_reapipe"] for entry in episode.har()["log"]["entries"])
    assert "doubt=inherited:/title,inherited:/author" in read["source"] and "/title" in read["doubt"][0]["pointers"]
    assert "doubt" not in sure
    score = episode.score()
    assert (score.calls, score.doubted, score.unfaithful) == (3, 2, 0)


def test_a_score_can_be_made_as_before_there_was_doubt():
    score = reapipe.Score(1.0, {}, 3, 0, 0, "submitted")
    assert (score.ended, score.doubted) == ("submitted", 0)


def test_doubt_forks_and_resets_with_the_state():
    episode = after(REMOVE)
    fork = episode.fork()
    episode.reset()
    assert not episode.call("get_books").doubts and episode.score().doubted == 0
    assert fork.call("get_books").doubts and fork.score().doubted == 2


@pytest.mark.parametrize("call", [REASSIGN, ADD, REMOVE, MARK])
def test_strict_refuses_a_doubted_call_and_changes_nothing(call):
    episode = after(RETITLE, strict=True)
    before, result = episode.dump(), episode.call(*call)
    assert result.is_error and result.content["error"] == "doubted"
    assert result.doubts[0].note in result.content["message"]
    assert episode.dump() == before
    assert (episode.score().unfaithful, episode.score().doubted) == (1, 1)


def test_a_member_of_the_wrong_type_is_refused_and_changes_nothing():
    episode = loaded().start()
    result = episode.call("post_books", {"body": {"title": 7, "author_id": 3}})
    assert result.content["error"] == "wrong-type" and "body.title" in result.content["message"]
    assert episode.diff() == []


def test_strict_gives_the_same_start_states_and_tasks():
    lenient = corpus("mailpit")
    strict = reapipe.Environment(lenient.served.with_strict(True))
    assert strict.start(seed=3).dump() == lenient.start(seed=3).dump() != lenient.start().dump()
    assert strict.tasks(5, start=3) == lenient.tasks(5, start=3) != []


def test_a_task_whose_solution_is_doubted_can_be_made_under_strict_but_not_solved():
    strict = loaded(strict=True)
    task = task_from_calls(strict.served, "Give Dune to Mary Shelley.", [REASSIGN])
    rewards = []
    for episode in (loaded().start(task=task), strict.start(task=task)):
        episode.call(*REASSIGN)
        rewards.append(episode.score().reward)
    assert rewards == [1, 0]


@pytest.fixture(params=["snapshot", "document"])
def reopen(request, tmp_path):
    def through_a_file(episode, environment):
        if request.param == "snapshot":
            episode.snapshot().save(tmp_path / "moment.json")
            return environment.resume(tmp_path / "moment.json")
        other = environment.start()
        other.load(json.loads(json.dumps(episode.dump())))
        return other

    return through_a_file


@pytest.mark.parametrize("calls", [[REASSIGN], [ADD], [REMOVE], [MARK], [RETITLE, REASSIGN, ADD, MARK, REMOVE]])
def test_doubt_is_saved_with_the_state(reopen, calls):
    episode = after(*calls)
    other = reopen(episode, loaded())
    assert other.dump() == episode.dump()
    assert seen(other) == seen(episode) and other.call("get_books").doubts


def test_strict_refuses_to_read_the_doubt_that_a_file_brings(reopen):
    episode = reopen(after(REMOVE), loaded(strict=True))
    assert episode.call("get_books").content["error"] == "doubted"
    assert episode.call("get_books_by_id", {"id": 12}).status == 200


@pytest.mark.parametrize("application", ["gitea", "mailpit"])
def test_a_real_application_s_doubt_is_saved(reopen, application):
    """Each recorded write is sent with a parameter that it never had."""
    environment = corpus(application)
    requests = [record.request for record in environment.served.environment.records]
    episode = environment.start(log=False)
    for one in (one for one in requests if one.method != "GET"):
        episode.send(Request(one.method, one.path, (*one.query, ("unheard", "1")), one.body))
    other = reopen(episode, environment)
    assert other.dump() == episode.dump() and "doubted_deletes" in other.dump()["rea_state"]
    for read in (one for one in requests if one.method == "GET"):
        assert doubted(other.fork().send(read)) == doubted(episode.fork().send(read))


def test_a_snapshot_keeps_the_count_and_the_log_s_doubts(tmp_path):
    episode = after(REASSIGN)
    episode.snapshot().save(tmp_path / "moment.json")
    resumed = loaded().resume(tmp_path / "moment.json")
    assert resumed.score().doubted == 1 and resumed.log[0].answer.doubts == episode.log[0].answer.doubts


def test_a_snapshot_with_damaged_doubt_is_refused(tmp_path):
    after(REMOVE).snapshot().save(path := tmp_path / "moment.json")
    saved = json.loads(path.read_bytes())
    saved["state"]["doubted"]["books"][0]["#doubted"] = 3
    path.write_text(json.dumps(saved))
    with pytest.raises(reapipe.Refusal, match="the doubt of its table 'books' is damaged"):
        loaded().resume(path)


def test_an_edited_value_is_sure():
    episode = after(REASSIGN)
    document = episode.dump()
    book(document, "12")["fields"]["author"] = 1
    episode.load(document)
    found = doubted(episode.call("get_books_by_id", {"id": 12}))
    assert ("inherited", "/title") in found and ("inherited", "/author") not in found
    assert episode.call("get_authors").doubts == ()


def test_a_document_without_its_marks_is_sure():
    episode = after(REASSIGN, ADD, REMOVE)
    document = episode.dump()
    del document["rea_state"]["doubted_deletes"], book(document, "12")["doubt"], book(document, "15")["doubt"]
    episode.load(document)
    assert not any(doubts for _, doubts in seen(episode)[:2])


def test_a_deleted_row_that_is_put_back_is_sure():
    episode = after(REMOVE)
    document = episode.dump()
    document["rea_state"]["entities"] = loaded().start().dump()["rea_state"]["entities"]
    episode.load(document)
    assert episode.dump()["rea_state"].keys().isdisjoint(["doubted_deletes"]) and not episode.call("get_books").doubts


def test_a_delete_without_fields_doubts_every_lookup_in_its_table():
    episode = loaded().start()
    document = episode.dump()
    document["rea_state"]["doubted_deletes"] = [{"table": "books", "doubt": [{"reason": "inherited"}]}]
    episode.load(document)
    assert episode.dump() == document and episode.call("get_books_by_id", {"id": 99}).doubts


ROW_MARK = [{"reason": "inherited"}]


@pytest.mark.parametrize(
    ("marks", "deletes", "ending"),
    [
        ({}, [], "/doubt"),
        ([{"reason": "hunch"}], [], "/doubt/0/reason"),
        ([{"reason": "guessed"}], [], "/doubt/0/reason"),
        ([{"reason": "inherited", "column": "#position"}], [], "/doubt/0/column"),
        ([{"reason": "inherited", "column": []}], [], "/doubt/0/column"),
        ([{"reason": "inherited", "column": "title", "maybe": 1}], [], "/doubt/0/maybe"),
        ([{"reason": "inherited", "why": 1}], [], "/doubt/0"),
        ([], [{"table": "films", "doubt": ROW_MARK}], "/doubted_deletes/0/table"),
        ([], [{"table": "books", "doubt": []}], "/doubted_deletes/0/doubt"),
        ([], [{"table": "books", "doubt": ROW_MARK, "fields": {}}], "/doubted_deletes/0/fields"),
        ([], [{"table": "books", "doubt": ROW_MARK, "fields": 1}], "/doubted_deletes/0/fields"),
    ],
)
def test_a_wrong_mark_is_refused_by_pointer(marks, deletes, ending):
    episode = loaded().start()
    document = episode.dump()
    book(document, "12")["doubt"], document["rea_state"]["doubted_deletes"] = marks, deletes
    with pytest.raises(InvalidState) as refusal:
        episode.load(document)
    assert refusal.value.pointer.endswith(ending)


def test_marks_are_no_change():
    episode = loaded().start(task=task_from_calls(loaded().served, "Retitle Dune.", [RETITLE]))
    assert episode.call(*MARK).doubts and episode.call("get_books_by_id", {"id": 13}).doubts
    assert episode.diff() == [] and "counters" not in episode.dump()["rea_state"]
    episode.call(*RETITLE)
    assert episode.score().reward == 1
    with pytest.raises(reapipe.Refusal, match="changes nothing"):
        task_from_calls(loaded().served, "Paint Persuasion red.", [MARK])


def test_marks_take_none_of_an_episode_s_bytes():
    sizes = []
    for unheard in ({}, {"colour": "red"}):
        episode = shop().start(log=False, max_bytes=10_000)
        assert bool(episode.call("post_items", {"body": {"name": "nib"} | unheard}).doubts) == bool(unheard)
        sizes.append(episode.snapshot().progress.size)
    assert sizes[0] == sizes[1] > 0


def test_a_recording_is_doubted_after_a_write():
    episode = shop().start()
    add(episode, "nib")
    assert doubted(episode.call("get_vaults_by_id", {"id": 1})) == {("assumed", "")}
