"""Transmission, with 10 small torrents of made-up files. They name no tracker, and no peer is ever looked for."""

import base64
import hashlib
import json
import time

from tests.applications.application import Application

RPC = "/transmission/rpc"
PIECE = 16384
TORRENTS = {
    "apple-harvest": {"crates.csv": 2, "rows.csv": 3, "weather.txt": 1},
    "bird-songs": {"blackbird.wav": 6, "robin.wav": 4, "wren.wav": 5, "notes.txt": 1},
    "bread-recipes": {"rye.txt": 1, "spelt.txt": 2},
    "canal-maps": {"east.svg": 4, "north.svg": 3, "west.svg": 5},
    "choir-scores": {"alto.pdf": 2, "bass.pdf": 2, "soprano.pdf": 3},
    "field-guide": {"ferns.pdf": 8, "mosses.pdf": 7},
    "garden-plans": {"autumn.png": 3, "spring.png": 4},
    "lighthouse-logs": {"1901.txt": 1, "1902.txt": 2, "1903.txt": 1},
    "star-charts": {"summer.png": 9, "winter.png": 10},
    "tide-tables": {"harbour.csv": 2},
}
"""Each file's size in pieces."""
ON_DISK = {
    "apple-harvest": 3,
    "bird-songs": 2,
    "bread-recipes": 2,
    "choir-scores": 1,
    "field-guide": 2,
    "lighthouse-logs": 3,
    "star-charts": 1,
}
"""How many of a torrent's files are there already."""
RUNNING = ("apple-harvest", "bird-songs", "canal-maps", "field-guide", "star-charts")
SETTINGS = {
    "bind-address-ipv4": "127.0.0.1",
    "bind-address-ipv6": "::1",
    "rpc-bind-address": "127.0.0.1",
    "dht-enabled": False,
    "lpd-enabled": False,
    "port-forwarding-enabled": False,
    "utp-enabled": False,
}


def bencode(value):
    match value:
        case int():
            return b"i%de" % value
        case str():
            return bencode(value.encode())
        case bytes():
            return b"%d:%s" % (len(value), value)
        case list():
            return b"l%se" % b"".join(map(bencode, value))
    return b"d%se" % b"".join(bencode(key) + bencode(value[key]) for key in sorted(value))


def contents(file, pieces):
    return hashlib.shake_128(file.encode()).digest(pieces * PIECE)


def torrent_file(name, files):
    whole = b"".join(contents(*file) for file in files.items())
    info = {
        "name": name,
        "files": [{"length": pieces * PIECE, "path": [file]} for file, pieces in files.items()],
        "piece length": PIECE,
        "pieces": b"".join(hashlib.sha1(whole[at : at + PIECE]).digest() for at in range(0, len(whole), PIECE)),
    }
    created = 1_760_000_000 + len(whole) * 7
    return bencode({"comment": name.replace("-", " ").capitalize(), "creation date": created, "info": info})


def rpc(api, method, arguments=None):
    """A call as the web UI makes it, with its odd media type."""
    body = {"method": method} | ({"arguments": arguments} if arguments else {})
    return api.post(RPC, body, headers={"Content-Type": "json"})


def add(api, content, folder, paused):
    metainfo = base64.b64encode(content).decode()
    return rpc(api, "torrent-add", {"paused": paused, "download-dir": folder, "metainfo": metainfo})


class Transmission(Application):
    program = "transmission-daemon"
    install = "apt-get install transmission-daemon=3.00-2.1+deb12u1"
    usual_port = 9091
    health = "/transmission/web/"
    api_paths = (RPC,)

    def prepare(self):
        self.downloads = self.data / "downloads"
        settings = SETTINGS | {"download-dir": str(self.downloads), "rpc-port": self.port, "peer-port": self.port + 1}
        (self.data / "settings.json").write_text(json.dumps(settings))
        for name, count in ON_DISK.items():
            (self.downloads / name).mkdir(parents=True)
            for file, pieces in list(TORRENTS[name].items())[:count]:
                (self.downloads / name / file).write_bytes(contents(file, pieces))

    def command(self):
        return ["--foreground", "--config-dir", self.data]

    def sign_in(self, api):
        header = "X-Transmission-Session-Id"
        self.headers = {header: api.request("POST", RPC).headers[header]}
        time.sleep(3)  # it listens before it has loaded and started its torrents

    def settle(self, answer):
        """Torrents are checked, started and stopped after the call is answered, on a timer of one second."""
        if not {"torrents", "version", "torrentCount"} & answer["arguments"].keys():
            time.sleep(2)

    def seed(self, api):
        for name, files in TORRENTS.items():
            add(api, torrent_file(name, files), str(self.downloads), paused=name not in RUNNING)
