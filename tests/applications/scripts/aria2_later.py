"""Further probes of aria2, for its copy in examples/. They ask for the size of no file that the capture lacks."""

from tests.applications.aria2 import Aria2, call, gid
from tests.applications.scripts.aria2 import BRIEF, add, link, refused, stopped, waiting

APPLICATION = Aria2
STATUS = ["gid", "status"]


def reads(api):
    for offset, count in ((0, 2), (2, 2), (4, 3)):
        waiting(api, offset, count)
    waiting(api, 1, 3, ["gid", "dir", "status"])
    stopped(api, 1, 1)
    stopped(api, 4, 2, BRIEF)
    stopped(api, 2, 4, ["status", "errorCode", "errorMessage"])
    for name in ("prices.txt", "bees.pdf", "harvest.pdf", "rota.txt"):
        call(api, "tellStatus", gid(name))
    call(api, "tellStatus", gid("map.png"), ["totalLength", "numPieces", "pieceLength"])
    call(api, "tellStatus", gid("lost.txt"), BRIEF)
    call(api, "tellStatus", gid("soil.csv"), ["files"])
    for name in ("pears.csv", "lost.txt", "frost.log", "harvest.pdf"):
        call(api, "getFiles", gid(name))
    for name in ("bees.pdf", "plums.csv"):
        call(api, "getUris", gid(name))
    for name in ("rota.txt", "frost.log"):
        call(api, "getOption", gid(name))
    for method in ("getVersion", "getGlobalOption", "getGlobalStat"):
        call(api, method)


def writes(api):
    melons = add(api, "melons.csv", paused=True, out="fruit.csv")
    call(api, "tellStatus", melons)
    call(api, "getOption", melons)
    call(api, "changePosition", melons, 2, "POS_SET")
    call(api, "changePosition", gid("plums.csv"), 3, "POS_CUR")
    waiting(api, 0, 100, STATUS)
    call(api, "tellStatus", add(api, "rain.csv"))
    call(api, "changeUri", gid("soil.csv"), 1, [], [link("old/soil.csv"), link("new/soil.csv")])
    call(api, "getFiles", gid("soil.csv"))
    call(api, "changeOption", gid("frost.log"), {"split": "4"})
    call(api, "getOption", gid("frost.log"))
    call(api, "unpause", gid("rota.txt"))
    call(api, "tellStatus", gid("rota.txt"))
    call(api, "remove", melons)
    waiting(api, 0, 100, BRIEF)
    call(api, "removeDownloadResult", gid("map.png"))
    stopped(api, 0, 100, BRIEF)
    call(api, "changeGlobalOption", {"max-overall-download-limit": "650000"})
    call(api, "getGlobalOption")
    call(api, "getGlobalStat")
    call(api, "purgeDownloadResult")
    stopped(api)
    call(api, "tellActive")
    waiting(api, 1, 2)


def errors(api):
    for method in ("tellStatus", "getFiles", "getOption", "remove", "unpause", "removeDownloadResult"):
        refused(api, method, gid(f"no {method}"))
    refused(api, "addUri", ["ladders.csv"], {})
    refused(api, "addUri", ["/files/nets.pdf"], {"out": "nets.pdf"})
    for name in ("pears.csv", "lost.txt"):
        refused(api, "unpause", gid(name))
    refused(api, "pause", gid("frost.log"))
    refused(api, "remove", gid("moved.pdf"))
    refused(api, "removeDownloadResult", gid("rota.txt"))
    call(api, "tellStatus", add(api, "lables.pdf"), ["status", "errorCode", "errorMessage"])
    call(api, "remove", gid("bees.pdf"))
    refused(api, "tellStatus", gid("bees.pdf"), BRIEF)
    refused(api, "unpause", gid("bees.pdf"))
    call(api, "removeDownloadResult", gid("apples.csv"))
    refused(api, "removeDownloadResult", gid("apples.csv"))
    refused(api, "tellStatus", gid("apples.csv"))
    call(api, "unpause", gid("rota.txt"))
    refused(api, "remove", gid("rota.txt"))
    stopped(api, 30, 5)
    call(api, "changePosition", gid("soil.csv"), 40, "POS_SET")
    call(api, "getGlobalStat")


def tasks(api):
    # Keep only the finished downloads that are small.
    for row in stopped(api, 0, 100, BRIEF):
        if int(row["totalLength"]) > 3500:
            call(api, "removeDownloadResult", row["gid"])
    stopped(api, 0, 100, BRIEF)

    # Fetch a file under another name, ahead of the queue.
    cider = add(api, "cider.txt", paused=True, out="perry.txt")
    call(api, "changePosition", cider, 0, "POS_SET")
    waiting(api, 0, 3, STATUS)
    call(api, "unpause", cider)
    call(api, "getFiles", cider)
    call(api, "getGlobalStat")

    # Slow down the first two that wait, and give each a mirror.
    for row in waiting(api, 0, 2):
        call(api, "changeOption", row["gid"], {"max-download-limit": "12000"})
        name = row["files"][0]["uris"][0]["uri"].rpartition("/")[2]
        call(api, "changeUri", row["gid"], 1, [], [link(f"far/{name}")])
        call(api, "getUris", row["gid"])
    call(api, "getOption", gid("rota.txt"))

    # Drop the last two of the queue, and put the first one last.
    for row in waiting(api, 3, 2, STATUS):
        call(api, "remove", row["gid"])
    call(api, "changePosition", gid("plums.csv"), 2, "POS_CUR")
    waiting(api)
