"""A snapshot or a state document goes from one build of a capture to another whose tables differ."""

import json

import pytest

from reapipe import Refusal
from reapipe.model.exchange import Body, Request

CHANGES = ["renamed", "keyed", "counted_once", "embedded"]
FORMS = ["snapshot", "first snapshot", "document"]


@pytest.fixture(params=FORMS)
def carry(request, tmp_path):
    """Takes an episode's state to another build, through one kind of file."""

    def through(episode, environment):
        if request.param == "document":
            other = environment.start()
            other.load(episode.dump())
            return other
        episode.snapshot().save(path := tmp_path / "moment.json")
        if request.param == "first snapshot":  # As reapipe 0.1.0 wrote them.
            saved = json.loads(path.read_bytes())
            del saved["portable"], saved["capture_sha256"]
            path.write_text(json.dumps(saved))
        return environment.resume(path)

    return through


def worked(environment, **options):
    episode = environment.start(**options)
    for tool, arguments in [
        ("get_books", {}),
        ("post_books", {"body": {"title": "Lodore", "author_id": 3}}),
        ("post_books", {"body": {"title": "Falkner", "author_id": 3}}),
        ("patch_books_by_id", {"id": 12, "body": {"title": "Arrakis"}}),
        ("delete_books_by_id", {"id": 11}),
    ]:
        assert episode.call(tool, arguments).status < 300
    episode.call("delete_books_by_id", {"id": books(episode)[-1]["id"]})
    return episode


def books(episode):
    return episode.call("get_books").body


@pytest.mark.parametrize(("old", "new"), [pair for one in CHANGES for pair in (("learned", one), (one, "learned"))])
def test_the_rows_and_the_sequences_are_kept(build, carry, old, new):
    episode = worked(build(old))
    migrated = carry(episode, build(new))
    assert books(migrated) == books(episode)
    assert [book["title"] for book in books(migrated)] == ["Arrakis", "Persuasion", "Mathilda", "Lodore"]
    made = [one.call("post_books", {"body": {"title": "Maurice", "author_id": 3}}).body for one in (episode, migrated)]
    assert made[0] == made[1] and made[0]["id"] == 17


@pytest.mark.parametrize("new", CHANGES)
def test_an_untouched_state_is_the_recorded_one(build, carry, new):
    assert carry(build("learned").start(), build(new)).dump() == build(new).start().dump()


@pytest.mark.parametrize("new", CHANGES)
@pytest.mark.parametrize("carry", FORMS[:2], indirect=True)
def test_a_seeded_snapshot_keeps_its_start_and_its_log(build, carry, new):
    episode = worked(build("learned"), seed=5)
    migrated = carry(episode, build(new))
    assert (books(migrated), migrated.seed) == (books(episode), 5)
    assert (migrated.log[:6], migrated.score()) == (episode.log[:6], episode.score())
    migrated.reset()
    assert books(migrated) == books(build("learned").start(seed=5)) != books(build("learned").start())


def test_a_column_that_is_now_computed_is_worked_out(build, carry):
    authors = carry(worked(build("counted_once")), build("learned")).call("get_authors").body
    assert [author["books"] for author in authors] == [1, 1, 2]


@pytest.mark.parametrize("carry", ["snapshot"], indirect=True)
def test_a_column_that_is_now_stored_keeps_what_was_computed(build, carry):
    authors = carry(worked(build("learned")), build("counted_once")).call("get_authors").body
    assert [author["books"] for author in authors] == [1, 1, 2]


@pytest.mark.parametrize("carry", ["document"], indirect=True)
def test_a_stored_column_that_the_file_lacks_is_guessed(build, carry):
    migrated = carry(worked(build("learned")), build("counted_once"))
    assert migrated.call("get_authors_by_id", {"id": 1}).meta["provenance"]["state"]["guessed"]


def test_a_table_that_was_split_has_each_change_in_its_part(build, carry):
    episode = build("learned").start()
    episode.call("patch_books_by_id", {"id": 13, "body": {"title": "Sense"}})
    episode.call("delete_books_by_id", {"id": 14})
    changes = carry(episode, build("divided")).diff()
    assert [(one.kind, one.table, one.row) for one in changes] == [("updated", "rare", "13"), ("deleted", "rare", "14")]


def test_tables_that_were_merged_keep_the_rows_of_both(build, carry):
    titles = [book["title"] for book in books(carry(worked(build("divided")), build("learned")))]
    assert titles == ["Arrakis", "Persuasion", "Mathilda", "Lodore"]


@pytest.mark.parametrize("title", ["Arrakis", "Emma"])
def test_of_two_columns_that_became_one_the_written_value_is_kept_as_a_guess(build, carry, title):
    episode = build("titled_twice").start()
    episode.call("patch_books_by_id", {"id": 12, "body": {"title": title}})
    migrated = carry(episode, build("learned"))
    assert books(migrated) == books(episode)
    assert [bool(migrated.call("get_books_by_id", {"id": key}).doubts) for key in (11, 12)] == [False, True]


def test_two_columns_of_one_member_are_not_mixed_up_when_writes_part_them(build, carry):
    episode = build("titled_twice").start()
    for key in (11, 12, 13):
        episode.call("patch_books_by_id", {"id": key, "body": {"title": f"Volume {key}"}})
    assert books(carry(episode, build("titled_twice", again=True))) == books(episode)


def test_a_recorded_row_whose_key_was_misread_still_loads_and_migrates(build, carry):
    episode = build("misnumbered").start()
    episode.load(episode.dump())
    episode.call("patch_books_by_id", {"id": 12, "body": {"title": "Arrakis"}})
    assert books(carry(episode, build("misnumbered", again=True))) == books(episode)


def test_a_log_may_spell_a_recorded_path_with_other_escapes(build, tmp_path):
    episode = build("learned").start()
    episode.call("get_books_by_id", {"id": 15})
    episode.snapshot().save(path := tmp_path / "moment.json")
    saved = json.loads(path.read_bytes())
    del saved["portable"], saved["capture_sha256"]
    (call,) = saved["log"]
    call["request"]["path"], call["answer"]["exact"] = "/api/books/%315", True
    path.write_text(json.dumps(saved))
    assert build("renamed").resume(path).score().calls == 1


def test_a_value_with_no_column_is_refused(build, carry):
    with pytest.raises((Refusal, ValueError), match=r"books\.title cannot be kept, because this build has no column"):
        carry(worked(build("learned")), build("untitled"))


def test_another_capture_of_the_same_application_is_refused(build, carry):
    with pytest.raises((Refusal, ValueError), match="another capture"):
        carry(worked(build("learned")), build("other"))


def edited(environment, kind, key, /, **fields):
    document = environment.start().dump()
    (entity,) = (one for one in document["rea_state"]["entities"] if one["type"].endswith(kind) and one["id"] == key)
    entity["fields"] |= fields
    return document


@pytest.mark.parametrize("column", ["title", "title~2"])
def test_an_edit_by_hand_is_kept_from_either_of_two_columns_that_became_one(build, column):
    episode = build("learned").start()
    episode.load(edited(build("titled_twice"), "books", "12", **{column: "Arrakis"}))
    assert [(change.row, change.after) for change in episode.diff()] == [("12", {"title": "Arrakis"})]


def test_an_edit_by_hand_is_kept_although_its_row_still_cites_records(build):
    episode = build("keyed").start()
    episode.load(edited(build("learned"), "authors", "2", name="Brian Herbert"))
    assert books(episode)[1]["author"] == {"id": 2, "name": "Brian Herbert"}


@pytest.mark.parametrize(
    ("old", "kind", "name", "fields", "refusal"),
    [
        ("counted_once", "authors", "2", {"books": 40}, "entities/1/fields: .* works out another value"),
        ("embedded", "books", "12", {"author": {"id": 2, "name": "Brian"}}, "entities/4/fields: .* books.author.name"),
        ("renamed", "volumes", "12", {"author": 9}, "entities/4/fields: .* refers to no row of authors"),
    ],
)
def test_an_edit_that_this_build_cannot_hold_is_refused_and_nothing_changes(build, old, kind, name, fields, refusal):
    episode = build("learned").start()
    with pytest.raises(ValueError, match=refusal):
        episode.load(edited(build(old), kind, name, **fields))
    assert episode.diff() == []


@pytest.mark.parametrize(
    ("members", "pointer"),
    [
        ({"version": 2}, "/rea_state/version"),
        ({"entities": 3}, "/rea_state"),
        ({"entities": [{"type": "/api/books"}]}, "/rea_state"),
        ({"counters": {"writes": -1}}, "/rea_state/counters/writes"),
        ({"extra": 1}, "/rea_state"),
    ],
)
def test_a_malformed_document_of_another_build_is_refused(build, members, pointer):
    document = {"rea_state": build("learned").start().dump()["rea_state"] | members}
    with pytest.raises(ValueError, match=f"^{pointer}: "):
        build("keyed").start().load(document)


def doubts_shown(episode):
    """Whether each of some reads is doubted."""
    reads = [("get_books", {}), *(("get_books_by_id", {"id": key}) for key in (11, 12, 13, 14, 15))]
    return [bool(episode.call(*read).doubts) for read in reads]


@pytest.mark.parametrize("carry", ["snapshot", "document"], indirect=True)
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(
    ("method", "path", "body", "shown"),
    [
        ("PATCH", "/api/books/12", {"title": "Arrakis"}, [True, False, True, False, False, False]),
        ("PATCH", "/api/books/13", {"title": "Persuasion"}, [True, False, False, True, False, False]),
        ("POST", "/api/books", {"title": "Lodore", "author_id": 3}, [True, False, False, False, False, True]),
        ("DELETE", "/api/books/11", None, [True, True, False, False, False, False]),
    ],
)
def test_doubt_is_carried_over_and_spreads_no_further(build, carry, change, method, path, body, shown):
    episode = build("learned").start()
    assert episode.send(Request(method, path, (("unheard", "1"),), Body("json", body) if body else Body())).doubts
    migrated = carry(episode, build(change))
    assert doubts_shown(migrated) == doubts_shown(episode) == shown
    assert books(migrated) == books(episode)


@pytest.mark.parametrize("carry", ["snapshot", "document"], indirect=True)
@pytest.mark.parametrize("change", ["renamed", "keyed"])
def test_a_row_that_a_doubted_write_moved_is_still_missed_where_it_was(build, carry, change):
    episode = build("learned").start()
    episode.call("patch_books_by_id", {"id": 12, "body": {"title": "Dune", "author_id": 3}})
    (doubt,) = carry(episode, build(change)).call("get_authors").doubts
    assert doubt.pointers == ("/1/books", "/2/books")


@pytest.mark.parametrize("change", CHANGES)
def test_migration_adds_no_doubt_to_sure_writes(build, carry, change):
    assert not any(doubts_shown(carry(worked(build("learned")), build(change))))
