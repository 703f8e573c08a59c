"""aria2, with 12 downloads (5 complete, 2 failed, 5 paused) of made-up files from Python's file server beside it."""

import hashlib
import shutil
import sys
import time

from tests.applications.application import Api, Application, listens

FILES = {
    name: 1000 + 731 * position
    for position, name in enumerate((
        "apples.csv", "pears.csv", "plums.csv", "harvest.pdf", "prices.txt", "map.png", "rota.txt", "soil.csv",
        "bees.pdf", "frost.log", "cider.txt", "labels.pdf", "rain.csv", "seeds.txt", "vans.csv", "walnuts.csv",
        "hedges.pdf", "invoices.zip", "jam.txt", "ladders.csv", "melons.csv", "nets.pdf",
    ))
}  # fmt: skip
STARTED = ["apples.csv", "pears.csv", "lost.txt", "harvest.pdf", "prices.txt", "moved.pdf", "map.png"]
PAUSED = ["plums.csv", "rota.txt", "soil.csv", "bees.pdf", "frost.log"]


def gid(name):
    """A seeded download's id. aria2 forgets finished downloads when it stops, so each start is given the same ids."""
    return hashlib.sha256(name.encode()).hexdigest()[:16]


def call(api, method, *params, status=None):
    api.calls = getattr(api, "calls", 0) + 1
    body = {"jsonrpc": "2.0", "id": str(api.calls), "method": f"aria2.{method}", "params": params}
    return api.post("/jsonrpc", body, status=status).get("result")


class Aria2(Application):
    program = "aria2c"
    install = "apt-get install aria2"
    usual_port = 6800
    health = "/jsonrpc?method=aria2.getVersion&id=0"
    api_paths = ("/jsonrpc",)
    persists = False

    def prepare(self):
        (self.folder / "files").mkdir(exist_ok=True)
        for name, size in FILES.items():
            (self.folder / "files" / name).write_text((name * size)[:size])

    def start_services(self):
        shutil.rmtree(self.data)
        self.data.mkdir()
        server = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "--directory", "files", self.port + 1]
        self.launch(server, lambda: listens(self.port + 1))

    def command(self):
        rpc = ["--enable-rpc", f"--rpc-listen-port={self.port}", "--disable-ipv6"]
        return ["--no-conf", *rpc, "--dir=data", "--max-concurrent-downloads=1", "--enable-dht=false"]

    def environment(self):
        return super().environment() | {"HOME": "/nonexistent"}  # its options name files there

    def settle(self, answer):
        """Wait until nothing is being fetched. The files are small, so a download is only ever seen before or after."""
        if isinstance(answer, dict) and isinstance(answer.get("result"), str):
            with Api(self.url, {}) as direct:
                time.sleep(0.1)
                while call(direct, "tellActive") or any(
                    row["status"] == "waiting" for row in call(direct, "tellWaiting", 0, 100)
                ):
                    time.sleep(0.1)

    def seed(self, api):
        for name in STARTED + PAUSED:
            options = {"gid": gid(name), "pause": str(name in PAUSED).lower()}
            call(api, "addUri", [f"http://127.0.0.1:{self.port + 1}/{name}"], options)
