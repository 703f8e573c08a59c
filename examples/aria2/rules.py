"""aria2 1.36 over JSON-RPC, for a client that waits after each write: a download is paused, or has stopped."""

import re
from pathlib import PurePosixPath

import reapipe

rules = reapipe.Rules()
rules.table("downloads", key=["gid"], columns=["status", "place", "options", "uris", "path", "length"])
rules.table("saved", key=["path"])


def results(state, tool):
    return [reply.body["result"] for _, reply in state.recorded(f"aria2_{tool}")]


@rules.start
def first_downloads(state):
    for place, shown in enumerate(results(state, "tell_stopped")[0] + results(state, "tell_waiting")[0]):
        cells = {name: (shown | shown["files"][0])[name] for name in ("gid", "status", "uris", "path", "length")}
        state["downloads"].insert(**cells, place=place, options=results(state, "get_option")[0])
        if cells["path"]:
            state["saved"].insert(path=cells["path"])


def require(condition, message):
    if not condition:
        raise reapipe.ApiError(400, {"error": {"code": 1, "message": message}})


def param(call, index, kind, default=None):
    value = dict(enumerate(call.body.get("params", []))).get(index, default)
    require(value is not None, f"The parameter at {index} is required but missing.")
    require(type(value) is kind, f"The parameter at {index} has wrong type.")
    return value


def changed(options, changes):
    """Unknown options are ignored."""
    return options | {name: str(value) for name, value in changes.items() if name in options or name == "out"}


def usable(uris):
    return [{"status": "waiting", "uri": uri} for uri in uris if re.match(r"(https?|s?ftp)://[^/]", str(uri))]


def fetch(row, state):
    """Try each URI until one is served. If the path is taken, the new file gets a number."""
    files = [shown["files"][0] for page in results(state, "tell_stopped") for shown in page if "files" in shown]
    lengths, uris = {file["uris"][0]["uri"].split("/")[-1]: file["length"] for file in files}, row["uris"]
    for entry in uris:
        entry["status"], name = "used", entry["uri"].split("/")[-1]
        if name not in lengths:
            state.doubt(f"the capture does not show whether {name} is served, or how long it is")
        if (length := lengths.get(name, "0")) != "0":
            wanted = PurePosixPath(row["options"]["dir"], row["options"].get("out") or name)
            paths = (str(wanted.with_stem(f"{wanted.stem}.{n}") if n else wanted) for n in range(10000))
            row.update(state["saved"].insert(path=next(p for p in paths if p not in state["saved"])), length=length)
            uris += usable([entry["uri"]] if entry is uris[-1] else [])
            break
    totals = state["aria_global_stat"].get()
    row.update(status="complete" if row["path"] else "error", uris=uris, place=int(totals["numStoppedTotal"]))
    totals["numStoppedTotal"] = str(row["place"] + 1)


def described(row, keys=()):
    options, length = row["options"], row["length"]
    path = row["path"] or (f"{options['dir']}/{options['out']}" if options.get("out") else "")
    file = {"index": "1", "selected": "true", "path": path, "length": length, "completedLength": length}
    shown = dict.fromkeys(["connections", "downloadSpeed", "numPieces", "uploadLength", "uploadSpeed"], "0")
    shown.update(gid=row["gid"], status=row["status"], totalLength=length, completedLength=length)
    shown.update(files=[file | {"uris": row["uris"]}], dir=options["dir"], pieceLength=options["piece-length"])
    if row["status"] == "complete":
        shown.update(errorCode="0", errorMessage="", bitfield="80", numPieces="1")
    elif row["status"] == "error":
        shown.update(errorCode="3", errorMessage="Resource not found")
    return {name: value for name, value in shown.items() if name in keys or not keys}


@rules.tool("*_add_uri", "*_change_*", "*pause", "*_remove*", "*_purge_*", "*_tell_[sw]*", "*_get_[fou]*", "*_stat")
def answer(call, state):  # getVersion, getGlobalOption and tellActive stay as learned.
    rows, result = sorted(state["downloads"], key=lambda row: row["place"]), "OK"
    queue, stopped = [r for r in rows if r["status"] == "paused"], [r for r in rows if r["status"] != "paused"]
    match method := call.tool.removeprefix("aria2_"):
        case "tell_waiting" | "tell_stopped":
            offset, count, rows = param(call, 0, int), param(call, 1, int), queue if "waiting" in method else stopped
            page = rows[offset :: -1 if offset < 0 else 1][:count]
            result = [described(row, param(call, 2, list, [])) for row in page]
        case "get_global_stat":
            state.doubt("downloadSpeed depends on how long ago the last fetch was")
            result = {**state["aria_global_stat"].get(), "numWaiting": str(len(queue)), "numStopped": str(len(stopped))}
        case "change_global_option":
            (options := state["aria_global_option"].get()).update(changed(dict(options), param(call, 0, dict)))
        case "purge_download_result":
            for row in stopped:
                row.delete()
        case "add_uri":
            uris, changes, result = param(call, 0, list), param(call, 1, dict, {}), state.token(16)
            require(usable(uris), "No URI to download." if uris else "URI is not provided.")
            options = {name: state["aria_global_option"].get()[name] for name in results(state, "get_option")[0]}
            row = state["downloads"].insert(gid=result, status="paused", uris=usable(uris), path="", length="0")
            row.update(options=changed(options, changes), place=queue[-1]["place"] + 1 if queue else 0)
            if changes.get("pause") != "true":
                fetch(row, state)
        case _:
            require(re.fullmatch("[0-9a-fA-F]{1,16}", gid := param(call, 0, str)), f"Invalid GID {gid}")
            require(row := state["downloads"].get(gid), f"GID {gid} is not found")
            result = on_download(method, row, queue, call, state)
    return {"result": result}


def on_download(method, row, queue, call, state):
    gid, paused = row["gid"], row["status"] == "paused"
    match method:
        case "tell_status":
            return described(row, param(call, 1, list, []))
        case "get_files":
            return described(row)["files"]
        case "get_option":
            return row["options"]
        case "get_uris":
            require(paused, f"No URI data is available for GID#{gid}")
            return row["uris"]
        case "pause" | "unpause":
            require(paused and method == "unpause", f"GID#{gid} cannot be {method}d now")
            fetch(row, state)
        case "remove":
            require(paused, f"Active Download not found for GID#{gid}")
            row.delete()
        case "remove_download_result":
            require(not paused, f"Could not remove download result of GID#{gid}")
            row.delete()
        case "change_option":
            require(paused, f"Cannot change option for GID#{gid}")
            row["options"] = changed(row["options"], param(call, 1, dict))
        case "change_uri":
            require(paused, f"Cannot remove URIs from GID#{gid}")
            require(param(call, 1, int) == 1, "fileIndex is out of range")
            kept, added = [e for e in row["uris"] if e["uri"] not in param(call, 2, list)], usable(param(call, 3, list))
            removed, row["uris"] = len(row["uris"]) - len(kept), kept + added
            return [removed, len(added)]
        case "change_position":
            require(param(call, 2, str) in ("POS_SET", "POS_CUR", "POS_END"), "Illegal argument.")
            require(paused, f"GID#{gid} not found in the waiting queue.")
            origin = {"POS_SET": 0, "POS_CUR": queue.index(row), "POS_END": len(queue) - 1}[param(call, 2, str)]
            queue.insert(max(origin + param(call, 1, int), 0), queue.pop(queue.index(row)))
            for place, other in enumerate(queue):
                other["place"] = place
            return row["place"]
    return gid if method in ("unpause", "remove") else "OK"
