"""A small application with the traps that a real one sets: it is easily harmed, and it logs every request.

Projects hold tasks. Opening a task marks it as seen, and a bulk delete with no readable ids deletes every task.
"""

import copy
import json
import re
import threading
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from tests.support.live_target import Reply, application

TOKEN = "tk-9f3c1a7e5b2d4c68a0e1"
STATES = ("open", "waiting", "done")
PROJECTS = ["Garden", "Kitchen", "Roof", "Cellar"]
TASKS = [
    ("Order seeds", 1, "open", 2),
    ("Mend the fence", 1, "done", 4),
    ("Oil the table", 2, "open", 1),
    ("Sharpen knives", 2, "waiting", 3),
    ("Clear the gutter", 3, "open", 5),
    ("Count the tiles", 3, "done", 2),
    ("Sort the jars", 4, "open", 3),
    ("Prune the pear", 1, "waiting", 1),
]


class Refused(Exception):
    def __init__(self, status, message):
        self.reply = Reply(status, {"error": message})


class Office:
    reuses_ids = False

    def __init__(self):
        self.hook, self._lock = lambda seen: None, threading.Lock()
        """Hears of each request first, and may answer it."""
        self.restore()

    def restore(self):
        self.projects = {id: {"id": id, "name": name} for id, name in enumerate(PROJECTS, 1)}
        self.tasks = {
            id: {"id": id, "title": title, "project_id": project, "state": state, "effort": effort, "seen": False}
            for id, (title, project, state, effort) in enumerate(TASKS, 11)
        }
        self.settings, self._last = {"theme": "light", "week_start": "monday"}, 30

    def rows(self):
        return copy.deepcopy({"projects": self.projects, "tasks": self.tasks, "settings": self.settings})

    def __call__(self, seen):
        if reply := self.hook(seen):
            return reply
        return self.answer(seen)

    def answer(self, seen):
        if seen.headers.get("Authorization") != f"Bearer {TOKEN}":
            return Reply(401, {"error": "sign in"})
        url, body = urlsplit(seen.path), json.loads(seen.body or "{}")
        route = re.sub(r"(?<=s)/[^/]+$", "_item", url.path.removeprefix("/api/"))
        handler = getattr(self, f"_{seen.method.lower()}_{route}", None)
        try:
            with self._lock:
                answer = (
                    handler(url.path.rpartition("/")[2], dict(parse_qsl(url.query)), body) if handler else _missing()
                )
                return Reply(201 if seen.method == "POST" else 200, copy.deepcopy(answer))
        except Refused as refused:
            return refused.reply

    def _get_projects(self, key, query, body):
        return [self._shown(project) for project in self.projects.values()]

    def _get_projects_item(self, key, query, body):
        return self._shown(_row(self.projects, key))

    def _post_projects(self, key, query, body):
        return self._shown(self._insert(self.projects, self._project(body, {})))

    def _put_projects_item(self, key, query, body):
        project = _row(self.projects, key)
        project |= self._project(body, project)
        return self._shown(project)

    def _delete_projects_item(self, key, query, body):
        if self._shown(project := _row(self.projects, key))["task_count"]:
            raise Refused(409, "the project still has tasks")
        del self.projects[project["id"]]
        return {"ok": True}

    def _get_tasks(self, key, query, body):
        if query.get("state", "open") not in STATES:
            raise Refused(400, "state must be one of open, waiting, done")
        asked = {name: value for name, value in query.items() if name in ("state", "project_id")}
        return [task for task in self.tasks.values() if all(str(task[name]) == asked[name] for name in asked)]

    def _get_tasks_item(self, key, query, body):
        task = _row(self.tasks, key)
        task["seen"] = True
        return task

    def _post_tasks(self, key, query, body):
        return self._insert(self.tasks, self._task({"state": "open", "effort": 1, **body}) | {"seen": False})

    def _put_tasks_item(self, key, query, body):
        task = _row(self.tasks, key)
        task |= self._task(task | body)
        return task

    def _delete_tasks(self, key, query, body):
        ids = body.get("ids")
        is_readable = isinstance(ids, list) and ids and all(type(id) is int for id in ids)
        self.tasks = {id: task for id, task in self.tasks.items() if is_readable and id not in ids}
        return {"ok": True}

    def _get_settings(self, key, query, body):
        return self.settings

    def _put_settings(self, key, query, body):
        self.settings |= {name: body[name] for name in self.settings if name in body}
        return self.settings

    def _post_reindex(self, key, query, body):
        return {"ok": True}

    def _get_logout(self, key, query, body):
        return {"ok": True}

    def _shown(self, project):
        return project | {"task_count": sum(task["project_id"] == project["id"] for task in self.tasks.values())}

    def _insert(self, table, cells):
        self._last = max(table, default=0) + 1 if self.reuses_ids else self._last + 1
        table[self._last] = {"id": self._last, **cells}
        return table[self._last]

    def _project(self, body, own):
        name = _text(body, "name")
        if any(other["name"] == name and other is not own for other in self.projects.values()):
            raise Refused(409, f"a project named {name} already exists")
        return {"name": name}

    def _task(self, body):
        title = _text(body, "title")
        if type(body.get("project_id")) is not int:
            raise Refused(422, "project_id is required" if "project_id" not in body else "project_id must be a number")
        if body["project_id"] not in self.projects:
            raise Refused(422, "project not found")
        if body["state"] not in STATES:
            raise Refused(422, "state must be one of open, waiting, done")
        if type(body["effort"]) is not int:
            raise Refused(422, "effort must be a number")
        if not 1 <= body["effort"] <= 8:
            raise Refused(422, "effort is out of range")
        return {"title": title, **{name: body[name] for name in ("project_id", "state", "effort")}}


def _missing():
    raise Refused(404, "not found")


def _row(table, key):
    return (key.isdecimal() and table.get(int(key))) or _missing()


def _text(body, name):
    if body.get(name) in (None, ""):
        raise Refused(422, f"{name} is required")
    if not isinstance(body[name], str):
        raise Refused(422, f"{name} must be a string")
    return body[name]


CASUAL = [
    ("GET", "projects"),
    ("GET", "tasks"),
    ("GET", "settings"),
    ("GET", "projects/2"),
    ("GET", "tasks?state=open"),
    ("GET", "tasks?project_id=3"),
    ("GET", "tasks/13"),
    ("GET", "tasks"),
    ("POST", "projects", {"name": "Attic"}),
    ("GET", "projects"),
    ("POST", "tasks", {"title": "Find the ladder", "project_id": 31, "effort": 3}),
    ("GET", "tasks"),
    ("PUT", "tasks/11", {"state": "done"}),
    ("GET", "tasks"),
    ("PUT", "projects/3", {"name": "Old roof"}),
    ("GET", "projects"),
    ("DELETE", "tasks", {"ids": [17]}),
    ("GET", "tasks"),
    ("DELETE", "projects/4"),
    ("GET", "projects"),
    ("PUT", "settings", {"theme": "dark"}),
    ("GET", "settings"),
    ("POST", "reindex"),
    ("GET", "logout"),
]
"""Each write once, and no mistakes."""

PROBE = [
    ("GET", "tasks/99"),
    ("GET", "projects/77"),
    ("GET", "tasks?state=lost"),
    ("POST", "projects", {"name": "Garden"}),
    ("POST", "projects", {}),
    ("PUT", "projects/2", {"name": "Roof"}),
    ("POST", "tasks", {"project_id": 2, "effort": 2}),
    ("POST", "tasks", {"title": "Buy nails", "project_id": 55, "effort": 2}),
    ("POST", "tasks", {"title": "Buy nails", "project_id": 2, "effort": 9}),
    ("POST", "tasks", {"title": "Buy nails", "project_id": 2, "effort": 0}),
    ("POST", "tasks", {"title": "Buy nails", "project_id": 2, "effort": 8}),
    ("PUT", "tasks/12", {"state": "lost"}),
    ("PUT", "tasks/12", {"effort": 20}),
    ("PUT", "tasks/12", {"title": "Paint the fence"}),
    ("DELETE", "projects/1"),
    ("GET", "tasks/15"),
    ("GET", "tasks"),
    ("GET", "projects"),
]


@contextmanager
def running():
    """A server whose `office` is the application."""
    with application() as server:
        server.answer = server.office = Office()
        yield server
