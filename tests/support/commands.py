"""Running `reapipe` and `doit` as a user does."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from reapipe.cli._group import reapipe as command_line
from tests.support.har import entry, write_har


class Done(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def ran(self):
        """The tasks that had work to do, as `stage:label`."""
        return set(re.findall(r"^\.  (\S+)$", self.stderr, re.MULTILINE))

    def checked(self, status):
        assert self.status == status, self.stdout + self.stderr
        assert "Traceback" not in self.stderr, self.stderr
        return self


def start(program, *arguments, cwd, env=None, **options):
    """Start `reapipe` or `doit` in a process group of its own, with its output in pipes."""
    return subprocess.Popen(
        [sys.executable, "-m", program, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
        **options,
    )


def finish(process):
    """The status is a shell's for Ctrl-C. Under `-m`, Python ends by that signal if it arrived within an `exec`."""
    stdout, stderr = process.communicate(timeout=300)
    return Done(130 if process.returncode == -signal.SIGINT else process.returncode, stdout, stderr)


def reapipe(*arguments, cwd, status=0, **options):
    return finish(start("reapipe", *arguments, cwd=cwd, **options)).checked(status)


def doit(*arguments, cwd, status=0, **options):
    return finish(start("doit", *arguments, cwd=cwd, **options)).checked(status)


def invoke(*arguments, cwd, status=0):
    """`reapipe` in this process, which spares the start-up. With `status=None`, it may end with any."""
    with chdir(cwd):
        result = CliRunner().invoke(command_line, list(map(str, arguments)), catch_exceptions=False)
    done = Done(result.exit_code, result.stdout, result.stderr)
    return done.checked(done.status if status is None else status)


def contents(folder):
    """Each file's bytes, by its path in the folder."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def shop_calls(origin="http://127.0.0.1:8000", first="pen"):
    """A small application: a list, its items, and a create that later reads confirm."""
    items = [{"id": 1, "name": first}, {"id": 2, "name": "ink"}, {"id": 3, "name": "pad"}]
    return [
        entry("GET", f"{origin}/api/items", items[:2]),
        entry("GET", f"{origin}/api/items/1", items[0]),
        entry("GET", f"{origin}/api/items/2", items[1]),
        entry("POST", f"{origin}/api/items", items[2], sent={"name": "pad"}, status=201),
        entry("GET", f"{origin}/api/items/3", items[2]),
        entry("GET", f"{origin}/api/items", items),
    ]


def coded_calls(origin="http://127.0.0.1:8000", code="rb"):
    """A shop that gives each new item a code that follows from nothing, so its copy gets the second one wrong.

    Record 5 makes that item, record 6 shows its `code`, and record 7 shows it again.
    """
    url, items = f"{origin}/api/items", [{"id": 1, "name": "pen", "code": "kq"}, {"id": 2, "name": "ink", "code": "zt"}]
    calls = [entry("GET", url, items), entry("GET", f"{url}/1", items[0])]
    for item in ({"id": 3, "name": "pad", "code": "wm"}, {"id": 4, "name": "cap", "code": code}):
        items.append(item)
        calls.append(entry("POST", url, {"id": item["id"]}, sent={"name": item["name"]}, status=201))
        calls += [entry("GET", f"{url}/{item['id']}", item), entry("GET", url, items)]
    return calls


def write_shop(path, **variation):
    return write_har(path, *shop_calls(**variation))
