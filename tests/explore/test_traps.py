"""Applications in which an innocent call harms another's row, or loses one of ours."""

import json
import signal
import time

import pytest

from tests.explore.office import CASUAL, TOKEN, Office, Refused
from tests.support.commands import finish, start
from tests.support.live_target import Reply


def with_member(name, value):
    """The casual calls, with a further member in the new project."""
    return [(*call[:2], call[2] | {name: value}) if call[:2] == ("POST", "projects") else call for call in CASUAL]


class Notified(Office):
    def __getattr__(self, name):
        if not name.startswith("_post_"):
            raise AttributeError(name)
        return lambda *_: self._see_all()

    def _see_all(self):
        for task in self.tasks.values():
            task["seen"] = True
        return {"ok": True}


def test_a_post_that_is_named_like_a_read_is_not_taken_for_one(ask, server, use):
    use(
        Notified(),
        [*CASUAL, *(("POST", path) for path in ("read-all", "mark-read", "read", "find-or-create", "check"))],
    )

    ask("verify", "--calls", 80)

    assert {seen.method for seen in server.seen} == {"GET"}


class OnePerKind(Office):
    """A create updates the project that has its kind."""

    def restore(self):
        super().restore()
        for project, kind in zip(self.projects.values(), ("outdoor", "cooking", "weather", "storage"), strict=True):
            project["kind"] = kind

    def _post_projects(self, key, query, body):
        cells = self._project(body, {}) | {"kind": body.get("kind")}
        same = next((project for project in self.projects.values() if project["kind"] == cells["kind"]), None)
        return self._shown(same.update(cells) or same if same else self._insert(self.projects, cells))


@pytest.mark.integration
def test_a_create_does_not_repeat_a_value_that_may_be_unique(ask, use):
    office, before = use(OnePerKind(), with_member("kind", "loft"))

    result = ask("verify", "--allow-writes", "--calls", 150, "--json").json

    assert "post_projects" in result["tools"] and office.rows() == before


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_create_that_answers_with_an_old_row_stops_the_run_and_that_row_is_not_deleted(ask, server, is_listed):
    office, old = server.office, 2 if is_listed else 20
    office.projects[old] = {"id": old, "name": "Plans"}

    def replacing(seen):
        if (seen.method, seen.path) == ("POST", "/api/projects"):
            office.projects[old]["name"] = json.loads(seen.body)["name"]
            return Reply(201, office.projects[old] | {"task_count": 0})
        if seen.path == "/api/projects":
            return Reply(200, [row for row in office.answer(seen).body if row["id"] != 20])
        return None

    office.hook = replacing
    done = ask("explore", "--allow-writes", status=1)

    assert "may have overwritten it" in done.stderr and "1 row of yours changed" in done.stdout
    assert [seen.method for seen in server.seen if seen.method != "GET"] == ["POST"]


class OneDefault(Office):
    def restore(self):
        super().restore()
        for project in self.projects.values():
            project["is_default"] = False

    def _project(self, body, own):
        cells = super()._project(body, own) | {"is_default": bool(body.get("is_default", own.get("is_default")))}
        for other in self.projects.values() if cells["is_default"] else ():
            other["is_default"] = False
        return cells


@pytest.mark.integration
def test_a_flag_that_only_one_row_can_have_is_not_taken(ask, use):
    office, before = use(OneDefault(), with_member("is_default", True))

    result = ask("verify", "--allow-writes", "--calls", 150, "--json").json

    assert "post_projects" in result["tools"] and office.rows() == before


class Busy(Office):
    """Ids are given out again, and a colleague takes each as soon as it is free."""

    reuses_ids, is_busy = True, False

    def _delete_projects_item(self, key, query, body):
        answer = super()._delete_projects_item(key, query, body)
        if self.is_busy:
            self.colleagues.append(dict(self._insert(self.projects, {"name": f"Shed {len(self.colleagues)}"})))
        return answer


@pytest.mark.integration
@pytest.mark.parametrize("command", ["verify", "explore"])
@pytest.mark.parametrize("while_recorded", [False, True])
def test_a_row_that_took_the_id_of_ours_is_left_alone(ask, use, command, while_recorded):
    """If the colleague was at work during the capture too, the copy takes a delete for a change of name."""
    office = Busy()
    office.is_busy, office.colleagues = while_recorded, []
    calls = [call for call in with_project_id(2) if call[:2] != ("DELETE", "projects/4")]
    use(office, [*calls, ("DELETE", "projects/5"), ("GET", "projects")])
    office.is_busy = True

    ask(command, "--allow-writes", "--calls", 150)

    assert len(office.colleagues) > 3
    assert all(office.projects.get(row["id"]) == row for row in office.colleagues)


def with_project_id(id):
    return [(*call[:2], call[2] | {"project_id": id}) if call[:2] == ("POST", "tasks") else call for call in CASUAL]


class Crashing(Office):
    """It stores a task with a wrong effort, and then fails."""

    def _post_tasks(self, key, query, body):
        if body.get("effort", 1) in range(1, 9):
            return super()._post_tasks(key, query, body)
        super()._post_tasks(key, query, body | {"effort": 1})
        raise Refused(500, "internal error")


@pytest.mark.integration
def test_a_row_that_a_failing_create_stored_is_removed(ask, server, use):
    office, before = use(Crashing())

    ask("explore", "--allow-writes", "--calls", 150)

    assert any(b'"effort":-3' in seen.body for seen in server.seen if seen.method == "POST")
    assert office.rows() == before


def test_a_second_interrupt_ends_at_once_and_lists_the_rows(server, tmp_path):
    def interrupt(seen):
        """The call stays in flight. Two signals at one instant would count as one."""
        if len(server.seen) == 30:
            process.send_signal(signal.SIGINT)
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            process.wait()

    server.office.hook = interrupt
    access = ("--target", server.url, "--rate", 1e6, "--header", f"Authorization: Bearer {TOKEN}")
    process = start("reapipe", "explore", "office.har", "--allow-writes", *access, cwd=tmp_path)
    done = finish(process).checked(130)

    assert len(server.seen) == 30 and "tidying was cut short" in done.stdout


@pytest.mark.parametrize("calls", [1, 2, 5])
@pytest.mark.integration
def test_a_tiny_budget_is_kept(ask, server, calls):
    ask("explore", "--allow-writes", "--calls", calls)

    assert len(server.seen) <= calls


class Wholesale(Office):
    """It makes a project of each of several names, and takes a text for a list of letters."""

    spare_names = ()

    def _post_projects(self, key, query, body):
        if not isinstance(names := body.get("names"), list | str):
            raise Refused(422, "names must be a list")
        return [self._shown(self._insert(self.projects, {"name": name})) for name in (*names, *self.spare_names)]


@pytest.mark.integration
def test_every_row_that_a_create_answers_with_is_removed_and_no_text_is_sent_for_a_list(ask, server, use):
    names = {"names": ["Attic", "Shed"]}
    office, before = use(
        Wholesale(), [(*call[:2], names) if call[:2] == ("POST", "projects") else call for call in CASUAL]
    )
    office.spare_names = ("Inbox",)

    ask("verify", "--allow-writes", "--calls", 600)

    creates = [json.loads(seen.body) for seen in server.seen if (seen.method, seen.path) == ("POST", "/api/projects")]
    assert {type(sent["names"]) for sent in creates if "names" in sent} == {list, int}
    assert office.rows() == before
