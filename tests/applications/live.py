"""A running application with a casual capture and four probes, to measure the commands that call an application.

    with recorded("feathers", folder) as live:
        before = live.rows()
        ...  # send calls to live.application.url, with live.application.headers
        assert not live.changes(before)
        assert not any(request.is_write for request in live.requests())

Many applications call home, so leave them only loopback: `unshare -n sh -c 'ip link set lo up && ...'`.
"""

import gzip
import importlib
import time
from contextlib import contextmanager
from pathlib import Path

from tests.applications.request_log import logging_proxy
from tests.support.ports import free_port
from tests.support.recording import recorder

NAMES = ("feathers", "gitea", "mailpit", "loopback", "eve", "keystone")
HELD_OUT = ("datasette", "roundup", "kinto", "jupyterhub")
"""For measuring only. Under root, Roundup runs as `nobody`, who must be able to read its virtualenv and its Python."""
PROBES = ("reads", "writes", "errors", "tasks")
RECORDINGS = Path(__file__).with_name("recordings")


class Live:
    def __init__(self, scripts, application, log, folder):
        self.application = application
        self.capture = folder / "casual.har"
        self.probes = [folder / f"probe-{part}.har" for part in PROBES]
        self.clocks, self.counters = scripts.CLOCKS, scripts.COUNTERS
        self._scripts, self._log = scripts, log

    def again(self):
        """Restore the seed, and record the capture anew."""
        self.application.restore()
        self._record(self._scripts.casual, self.capture)

    def rows(self):
        """Every row, as {table: {key: row}}. Asking changes nothing, and adds nothing to `requests`."""
        with self.application.client(f"http://127.0.0.1:{self.application.port}") as api:
            return self._scripts.all_rows(api)

    def changes(self, before):
        """The rows of `before` that are gone or differ now, clocks and counters aside, as {(table, key): (old, new)}.

        `new` is None for a row that is gone. Otherwise both hold only the members that differ.
        """
        now, excused, found = self.rows(), {*self.clocks, *self.counters}, {}
        for table, rows in before.items():
            for key, old in rows.items():
                if (new := now.get(table, {}).get(key)) is None:
                    found[table, key] = old, None
                elif names := [name for name in old | new if name not in excused and old.get(name) != new.get(name)]:
                    found[table, key] = tuple({name: row.get(name) for name in names} for row in (old, new))
        return found

    def requests(self):
        """Each request that has reached `application.url` since the capture ended."""
        return list(self._log)

    def _record_all(self):
        for part, har in zip(PROBES, self.probes, strict=True):
            if not har.exists():
                time.sleep(1)  # so that no clock set by a script shares a second with one set by the seed
                self._record(getattr(self._scripts, part), har)
                self.application.restore()
        self._record(self._scripts.casual, self.capture)

    def _record(self, script, har):
        partial = har.with_name("partial.har")
        with (
            recorder(self.application.url, "--proxy", "--no-coverage", "--force", "-o", partial) as proxy,
            self.application.client(proxy.url) as api,
        ):
            script(api)
        partial.replace(har)
        self._log.clear()


@contextmanager
def recorded(name, folder):
    """The application in the state in which its capture left it.

    A seed and probes that `folder` holds are used again, at the same address. Empty it after a change to either.
    """
    scripts = importlib.import_module(f"tests.applications.scripts.{name}")
    folder = Path(folder).resolve()
    home, port = folder / "application", folder / "port"
    home.mkdir(parents=True, exist_ok=True)
    if not port.exists():
        port.write_text(str(free_port()))
    if hasattr(scripts, "browse"):  # its scripts send the documents that its web UI did
        (home / "capture.har").write_bytes(gzip.decompress((RECORDINGS / name / "capture.har.gz").read_bytes()))
    with logging_proxy(int(port.read_text())) as proxy:
        application = scripts.APPLICATION(home)
        application.url, proxy.application_port = f"http://127.0.0.1:{proxy.server_port}", application.port
        with application:
            live = Live(scripts, application, proxy.requests, folder)
            live._record_all()
            yield live
