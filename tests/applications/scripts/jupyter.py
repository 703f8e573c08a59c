"""Jupyter: contents, checkpoints, workspaces and sessions."""

import time

from tests.applications.jupyter import Jupyter, notebook, workspace

APPLICATION = Jupyter
FILES, WORKSPACES, SESSIONS = "/api/contents", "/lab/api/workspaces", "/api/sessions"
NO_SESSION = "0b9f6c1e-52d7-4a83-9c40-7e15d2a8b3f6"


def read(api, *paths):
    for path in paths:
        api.get(f"{FILES}/{path}".rstrip("/"))


def save(api, path, text, **options):
    return api.put(f"{FILES}/{path}", {"type": "file", "format": "text", "content": text}, **options)


def save_notebook(api, path, *sources):
    api.put(f"{FILES}/{path}", {"type": "notebook", "format": "json", "content": notebook(*sources)})


def new(api, folder, **members):
    return api.post(f"{FILES}/{folder}".rstrip("/"), members)["path"]


def move(api, path, to, **options):
    api.patch(f"{FILES}/{path}", {"path": to}, **options)


def start(api, path, kind="notebook"):
    """Start a session, and give its path."""
    session = {"path": path, "name": path.rpartition("/")[2], "type": kind, "kernel": {"name": "python3"}}
    return f"{SESSIONS}/{api.post(SESSIONS, session)['id']}"


def capture(api):
    read(api, "", "data", "data/raw", "notes", "analysis", "outbox")
    api.get(WORKSPACES)
    api.get(SESSIONS)
    read(api, "README.md", "todo.txt", "data/rain.csv", "notes/monday.md", "data/raw/january.txt")
    read(api, "overview.ipynb", "analysis/rainfall.ipynb")
    read(api, "todo.txt?content=0", "data?content=0", "notes/monday.md?content=1", "notes?content=1")
    read(api, "README.md?type=file&format=text", "data/rain.csv?type=file&format=base64", "todo.txt?format=base64")
    read(api, "overview.ipynb?type=notebook", "todo.txt?hash=1", "data/rain.csv?content=0&hash=1")
    read(api, "todo.txt/checkpoints", "notes/monday.md/checkpoints")
    api.get(f"{WORKSPACES}/fieldwork")
    api.get(f"{WORKSPACES}/writing")
    _capture_files(api)
    _capture_workspaces_and_sessions(api)
    _capture_errors(api)


def _capture_files(api):
    save(api, "plan.txt", "Mend the fence\n")
    read(api, "plan.txt", "")
    save(api, "notes/friday.md", "Snow on the summit, −4 °C.\n")  # noqa: RUF001
    read(api, "notes/friday.md", "notes")
    save_notebook(api, "analysis/frost.ipynb", "nights = 9")
    read(api, "analysis/frost.ipynb", "analysis")
    for folder in ("photos", "data/clean"):
        api.put(f"{FILES}/{folder}", {"type": "directory"})
        read(api, folder, folder.rpartition("/")[0])
    for folder, members in (
        ("outbox", {"type": "file", "ext": ".txt"}),
        ("outbox", {"type": "file", "ext": ".txt"}),
        ("", {"type": "file", "ext": ".md"}),
        ("photos", {"type": "directory"}),
        ("analysis", {"type": "notebook"}),
        ("outbox", {"copy_from": "data/rain.csv"}),
        ("notes", {"copy_from": "notes/monday.md"}),
    ):
        read(api, new(api, folder, **members), folder)
    time.sleep(1.1)
    for path, text in (
        ("todo.txt", "Order batteries\n"),
        ("notes/friday.md", "The snow has gone.\nWind from the west.\n"),
    ):
        api.post(f"{FILES}/{path}/checkpoints")
        read(api, f"{path}/checkpoints")
        save(api, path, text)
        read(api, path)
    save_notebook(api, "analysis/frost.ipynb", "nights = 11", "nights * 2")
    read(api, "analysis/frost.ipynb")
    api.post(f"{FILES}/todo.txt/checkpoints/checkpoint")
    read(api, "todo.txt")
    api.delete(f"{FILES}/notes/friday.md/checkpoints/checkpoint")
    read(api, "notes/friday.md/checkpoints")
    for path, to in (
        ("outbox/untitled.txt", "outbox/letter.txt"),
        ("plan.txt", "notes/plan.txt"),
        ("photos", "pictures"),
    ):
        move(api, path, to)
        api.get(f"{FILES}/{path}", status=404)
        read(api, to, to.rpartition("/")[0])
    for path in ("outbox/untitled1.txt", "untitled.md", "analysis/Untitled.ipynb", "data/clean"):
        api.delete(f"{FILES}/{path}")
        api.get(f"{FILES}/{path}", status=404)
        read(api, path.rpartition("/")[0])


def _capture_workspaces_and_sessions(api):
    for name, folder, width in (("teaching", "analysis", 0.2), ("night", "outbox", 0.35), ("writing", "", 0.45)):
        api.put(f"{WORKSPACES}/{name}", workspace(name, folder, width))
        api.get(f"{WORKSPACES}/{name}")
        api.get(WORKSPACES)
    for name in ("night", "fieldwork"):
        api.delete(f"{WORKSPACES}/{name}")
        api.get(f"{WORKSPACES}/{name}")
        api.get(WORKSPACES)
    sessions = []
    for path, kind in (("overview.ipynb", "notebook"), ("setup.py", "console")):
        sessions.append(start(api, path, kind))
        api.get(sessions[-1])
        api.get(SESSIONS)
    start(api, "overview.ipynb")
    for session, change in zip(
        sessions, ({"path": "summary.ipynb", "name": "summary.ipynb"}, {"name": "Setup"}), strict=True
    ):
        api.patch(session, change)
        api.get(session)
    for session in sessions:
        api.get(SESSIONS)
        api.delete(session)
        api.get(session, status=404)
    api.get(SESSIONS)


def _capture_errors(api):
    api.delete(f"{FILES}/missing.txt", status=404)
    api.delete(f"{FILES}/data", status=400)
    move(api, "README.md", "todo.txt", status=409)
    move(api, "missing.txt", "found.txt", status=404)
    api.put(f"{FILES}/plain.txt", {"type": "file", "format": "plain", "content": "x"}, status=400)
    api.put(f"{FILES}/untyped.txt", {"content": "x"}, status=400)
    api.post(f"{FILES}/nowhere", {"type": "file", "ext": ".txt"}, status=404)
    api.post(f"{FILES}/outbox", {"copy_from": "missing.txt"}, status=404)
    api.get(f"{FILES}/README.md?type=directory", status=400)
    api.get(f"{FILES}/README.md?content=yes", status=400)
    api.delete(f"{WORKSPACES}/unknown", status=404)
    api.put(f"{WORKSPACES}/left", workspace("right", "", 0.3), status=400)
    api.post(SESSIONS, {"type": "notebook"}, status=400)
    api.delete(f"{SESSIONS}/{NO_SESSION}", status=404)


def reads(api):
    """No read of the capture shows what ideas.txt holds, so there a copy can only guess."""
    read(api, "analysis?content=1", "setup.py?content=0", "data/wind.csv?content=0", "notes/tuesday.md?content=0")
    read(api, "analysis/storms.ipynb?content=0", "data/raw?content=0", "outbox?content=0", "?content=0")
    read(api, "data/rain.csv?type=file&format=text", "notes/monday.md?format=base64", "README.md?content=0&hash=1")
    read(api, "data/raw/january.txt?content=1", "analysis/rainfall.ipynb?type=notebook", "notes/monday.md?hash=1")
    read(api, "notes/ideas.txt", "README.md?content=1", "overview.ipynb?content=0", "data/stations.json?content=0")
    read(api, "data?content=1", "README.md/checkpoints", "data/wind.csv/checkpoints", "data/raw", "")
    api.get(f"{WORKSPACES}/review")
    api.get(f"{WORKSPACES}/holiday")
    api.get(SESSIONS)


def writes(api):
    save(api, "outbox/report.md", "# Réport\nAll dry.\n")
    read(api, "outbox/report.md", "outbox")
    api.put(f"{FILES}/maps", {"type": "directory"})
    untitled = new(api, "maps", type="file", ext=".py")
    read(api, untitled, "maps")
    time.sleep(1.1)
    move(api, untitled, "maps/draw.py")
    save(api, "maps/draw.py", "scale = 25000\n")
    read(api, "maps/draw.py")
    save(api, "data/wind.csv", "day,knots\n1,12\n2,7\n3,19\n")
    read(api, "data/wind.csv", "data")
    read(api, new(api, "data/raw", copy_from="todo.txt"), new(api, "outbox", type="notebook"))
    api.post(f"{FILES}/README.md/checkpoints")
    read(api, "README.md/checkpoints")
    api.delete(f"{FILES}/notes/ideas.txt")
    move(api, "notes/monday.md", "notes/week-1.md")
    read(api, "notes/week-1.md", "notes")
    api.put(f"{WORKSPACES}/mapping", workspace("mapping", "maps", 0.15))
    api.delete(f"{WORKSPACES}/review")
    api.get(f"{WORKSPACES}/mapping")
    api.get(WORKSPACES)
    session = start(api, "analysis/storms.ipynb")
    api.patch(session, {"name": "Storms"})
    api.get(SESSIONS)
    api.delete(session)
    api.get(SESSIONS)


def errors(api):
    api.get(f"{FILES}/notes/sunday.md", status=404)
    api.get(f"{FILES}/archive", status=404)
    api.delete(f"{FILES}/data/snow.csv", status=404)
    api.delete(f"{FILES}/notes", status=400)
    move(api, "data/rain.csv", "data/wind.csv", status=409)
    move(api, "notes/sunday.md", "notes/rest.md", status=404)
    api.put(f"{FILES}/notes/blank.md", {"type": "file", "format": "markdown", "content": "#"}, status=400)
    api.put(f"{FILES}/data/odd.csv", {"content": "a,b"}, status=400)
    api.post(f"{FILES}/archive", {"type": "notebook"}, status=404)
    api.post(f"{FILES}/notes", {"copy_from": "data/snow.csv"}, status=404)
    api.get(f"{FILES}/todo.txt?type=directory", status=400)
    api.get(f"{FILES}/data?content=all", status=400)
    read(api, "data", "notes")
    api.delete(f"{FILES}/setup.py")
    api.delete(f"{FILES}/setup.py", status=404)
    api.get(f"{FILES}/setup.py", status=404)
    api.delete(f"{WORKSPACES}/writing")
    api.delete(f"{WORKSPACES}/writing", status=404)
    api.put(f"{WORKSPACES}/review", workspace("fieldwork", "data", 0.3), status=400)
    api.get(WORKSPACES)
    api.post(SESSIONS, {"type": "console"}, status=400)
    api.get(f"{SESSIONS}/{NO_SESSION[::-1][:8]}{NO_SESSION[8:]}", status=404)
    session = start(api, "analysis/rainfall.ipynb")
    api.delete(session)
    api.delete(session, status=404)


def tasks(api):
    """Archive the raw data, undo a bad edit, and start a new analysis."""
    move(api, new(api, "", type="directory"), "archive")
    for entry in api.get(f"{FILES}/data/raw")["content"]:
        move(api, entry["path"], f"archive/{entry['name']}")
    api.delete(f"{FILES}/data/raw")
    read(api, "archive", "archive/january.txt", "data")
    text = api.get(f"{FILES}/data/rain.csv")["content"]
    api.post(f"{FILES}/data/rain.csv/checkpoints")
    time.sleep(1.1)
    save(api, "data/rain.csv", text + "4,900\n")
    read(api, "data/rain.csv")
    api.post(f"{FILES}/data/rain.csv/checkpoints/checkpoint")
    read(api, "data/rain.csv")
    move(api, new(api, "analysis", copy_from="analysis/rainfall.ipynb"), "analysis/drought.ipynb")
    save_notebook(api, "analysis/drought.ipynb", "dry_days = 23")
    session = start(api, "analysis/drought.ipynb")
    api.put(f"{WORKSPACES}/fieldwork", workspace("fieldwork", "analysis", 0.3))
    api.get(session)
    read(api, "analysis/drought.ipynb", "analysis")
    api.get(f"{WORKSPACES}/fieldwork")
    api.delete(session)
