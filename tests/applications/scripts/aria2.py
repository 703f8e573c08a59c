"""aria2: a queue of downloads, over JSON-RPC. It has no web UI, so all is scripted."""

from tests.applications.aria2 import Aria2, call, gid

APPLICATION = Aria2
BRIEF = ["gid", "status", "totalLength", "completedLength"]


def link(name):
    return f"http://127.0.0.1:{Aria2.usual_port + 1}/{name}"


def add(api, name, paused=False, **options):
    return call(api, "addUri", [link(name)], options | ({"pause": "true"} if paused else {}))


def waiting(api, offset=0, count=100, *keys):
    return call(api, "tellWaiting", offset, count, *keys)


def stopped(api, offset=0, count=100, *keys):
    return call(api, "tellStopped", offset, count, *keys)


def refused(api, method, *params):
    call(api, method, *params, status=400)


def capture(api):
    for method in ("getVersion", "getGlobalStat", "tellActive", "getGlobalOption"):
        call(api, method)
    waiting(api)
    stopped(api)
    stopped(api, 0, 3, BRIEF)
    stopped(api, 3, 3, BRIEF)
    for name in ("apples.csv", "lost.txt", "plums.csv"):
        call(api, "tellStatus", gid(name))
    call(api, "tellStatus", gid("harvest.pdf"), BRIEF)
    call(api, "getFiles", gid("apples.csv"))
    call(api, "getFiles", gid("rota.txt"))
    call(api, "getUris", gid("plums.csv"))
    call(api, "getOption", gid("plums.csv"))
    refused(api, "tellStatus", "5e1f00c2a97b3d48")

    call(api, "tellStatus", add(api, "cider.txt"))
    call(api, "tellStatus", add(api, "lables.pdf"))
    refused(api, "addUri", ["labels.pdf"], {})
    labels = add(api, "labels.pdf", paused=True)
    rain = add(api, "rain.csv", paused=True, out="rainfall.csv")
    call(api, "tellStatus", rain)
    waiting(api)
    call(api, "getGlobalStat")

    call(api, "changePosition", rain, 0, "POS_SET")
    call(api, "changePosition", gid("rota.txt"), 2, "POS_CUR")
    waiting(api, 0, 100, ["gid", "status"])
    call(api, "changeOption", labels, {"max-download-limit": "50000"})
    call(api, "getOption", labels)
    call(api, "changeOption", gid("plums.csv"), {"max-download-limit": "20000", "split": "2"})
    call(api, "getOption", gid("plums.csv"))
    call(api, "changeUri", gid("plums.csv"), 1, [], [link("mirror/plums.csv")])
    call(api, "getUris", gid("plums.csv"))
    call(api, "changeGlobalOption", {"max-overall-download-limit": "900000"})
    call(api, "getGlobalOption")

    call(api, "unpause", rain)
    call(api, "tellStatus", rain)
    call(api, "unpause", gid("rota.txt"))
    call(api, "tellStatus", gid("rota.txt"), BRIEF)
    refused(api, "unpause", gid("apples.csv"))
    refused(api, "pause", gid("plums.csv"))
    call(api, "remove", labels)
    refused(api, "tellStatus", labels)
    call(api, "remove", gid("plums.csv"))
    waiting(api)
    refused(api, "remove", gid("harvest.pdf"))
    call(api, "removeDownloadResult", gid("harvest.pdf"))
    call(api, "removeDownloadResult", gid("lost.txt"))
    refused(api, "removeDownloadResult", gid("soil.csv"))
    stopped(api)
    call(api, "getGlobalStat")
    call(api, "purgeDownloadResult")
    stopped(api)
    call(api, "getGlobalStat")


def reads(api):
    for offset, count in ((1, 2), (3, 5)):
        waiting(api, offset, count)
    waiting(api, 0, 3, BRIEF)
    stopped(api, 2, 2)
    stopped(api, 5, 10, BRIEF)
    stopped(api, 0, 100, ["gid", "errorCode"])
    for name in ("pears.csv", "moved.pdf", "soil.csv", "map.png", "frost.log"):
        call(api, "tellStatus", gid(name))
    call(api, "tellStatus", gid("prices.txt"), BRIEF)
    call(api, "tellStatus", gid("bees.pdf"), BRIEF)
    call(api, "tellStatus", gid("moved.pdf"), ["status", "errorMessage"])
    for name in ("prices.txt", "bees.pdf", "moved.pdf", "map.png"):
        call(api, "getFiles", gid(name))
    for name in ("soil.csv", "frost.log", "rota.txt"):
        call(api, "getUris", gid(name))
    for name in ("bees.pdf", "soil.csv"):
        call(api, "getOption", gid(name))
    call(api, "getGlobalStat")
    call(api, "tellActive")


def writes(api):
    seeds = add(api, "seeds.txt", paused=True)
    call(api, "tellStatus", seeds)
    call(api, "getUris", seeds)
    call(api, "getFiles", add(api, "vans.csv", paused=True, out="fleet.csv"))
    waiting(api, 0, 100, BRIEF)
    call(api, "tellStatus", add(api, "walnuts.csv"), ["gid", "status"])
    call(api, "changePosition", gid("frost.log"), 1, "POS_SET")
    waiting(api, 0, 100, ["gid", "status"])
    call(api, "changeOption", gid("soil.csv"), {"max-download-limit": "75000", "split": "3"})
    call(api, "getOption", gid("soil.csv"))
    call(api, "changeUri", gid("bees.pdf"), 1, [], [link("spare/bees.pdf")])
    call(api, "getUris", gid("bees.pdf"))
    call(api, "unpause", gid("frost.log"))
    call(api, "tellStatus", gid("frost.log"), BRIEF)
    call(api, "remove", gid("bees.pdf"))
    waiting(api, 0, 100, ["gid", "status"])
    call(api, "removeDownloadResult", gid("pears.csv"))
    stopped(api, 0, 100, ["gid", "status"])
    call(api, "changeGlobalOption", {"max-overall-download-limit": "400000"})
    call(api, "getGlobalOption")
    call(api, "getGlobalStat")


def errors(api):
    for method in ("tellStatus", "getFiles", "getUris", "getOption", "remove", "unpause"):
        refused(api, method, gid(method))
    refused(api, "addUri", ["hedges.pdf"], {})
    refused(api, "addUri", ["the price list"], {"pause": "true"})
    refused(api, "unpause", gid("map.png"))
    refused(api, "pause", gid("bees.pdf"))
    refused(api, "remove", gid("prices.txt"))
    refused(api, "removeDownloadResult", gid("frost.log"))
    call(api, "tellStatus", gid("frost.log"), BRIEF)
    call(api, "tellStatus", add(api, "hegdes.pdf"), ["gid", "status", "errorCode"])
    call(api, "remove", gid("soil.csv"))
    refused(api, "tellStatus", gid("soil.csv"))
    refused(api, "remove", gid("soil.csv"))
    call(api, "removeDownloadResult", gid("moved.pdf"))
    refused(api, "tellStatus", gid("moved.pdf"))
    refused(api, "removeDownloadResult", gid("moved.pdf"))
    call(api, "unpause", gid("bees.pdf"))
    refused(api, "unpause", gid("bees.pdf"))
    waiting(api, 50, 10)
    call(api, "getGlobalStat")


def tasks(api):
    # Clear the failed downloads away, and fetch another file instead.
    for row in stopped(api, 0, 100, BRIEF):
        if row["status"] == "error":
            call(api, "removeDownloadResult", row["gid"])
    call(api, "tellStatus", add(api, "nets.pdf"))
    stopped(api, 0, 100, ["gid", "status"])

    # Queue a file first, slow it down, and start it.
    invoices = add(api, "invoices.zip", paused=True, out="accounts.zip")
    call(api, "changePosition", invoices, 0, "POS_SET")
    call(api, "changeOption", invoices, {"max-download-limit": "300000"})
    waiting(api, 0, 2)
    call(api, "unpause", invoices)
    call(api, "tellStatus", invoices, ["gid", "status"])

    # Replace the last download in the queue.
    last = waiting(api, 0, 100, ["gid", "status"])[-1]["gid"]
    call(api, "getUris", last)
    call(api, "remove", last)
    jam = add(api, "jam.txt", paused=True)
    call(api, "changeUri", jam, 1, [], [link("copies/jam.txt")])
    call(api, "getFiles", jam)
    call(api, "changePosition", jam, -1, "POS_CUR")
    waiting(api, 0, 100, ["gid", "status"])

    # Forget all that has finished, and start one more.
    call(api, "purgeDownloadResult")
    call(api, "unpause", gid("soil.csv"))
    stopped(api, 0, 100, ["gid", "status"])
    call(api, "getGlobalStat")
