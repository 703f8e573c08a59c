"""etcd 3.4 through its JSON gateway: keys with revisions, leases that never run out, users and roles."""

import re
from base64 import b64decode

import reapipe

rules = reapipe.Rules()
rules.table("header", columns=["cluster_id", "member_id", "revision", "raft_term"])
rules.table("roles", key=["name"])
rules.table("users", key=["name"], columns={"roles": []})
rules.add_columns("leases", ["TTL"])  # No answer shows it for the first leases, which are taken to last longest.


@rules.start
def first_rows(state):
    state["header"].get().update(state["role"].get().shown()["header"])
    for name in state["role"].get()["roles"]:
        state["roles"].insert(name=name)
    for call, reply in state.recorded("post_auth_user_get"):
        if reply.status == 200 and call.body["name"] in state["user"].get()["users"]:
            state["users"].insert(name=call.body["name"], roles=reply.body["roles"])
    for row in list(state["kvs"]):
        if int(row["create_revision"]) > int(state["header"].get()["revision"]):
            row.delete()


def require(condition, status, message, prefix="etcdserver: ", code=None):
    if not condition:
        code = code or {400: 3, 404: 5, 412: 9}[status]
        raise reapipe.ApiError(status, {"error": prefix + message, "message": prefix + message, "code": code})


def answer(state, **members):  # Protobuf leaves out whatever is empty.
    return {"header": dict(state["header"].get())} | {name: value for name, value in members.items() if value}


def increment(row, column):
    row[column] = str(int(row[column]) + 1)
    return row[column]


def integer(call, member):
    text = str(call.body.get(member) or 0)
    require(not text[0].isalpha(), 400, f"invalid character '{text[0]}' looking for beginning of value", prefix="")
    return int(text)


def check_bytes(call):
    for text in (call.body.get(member, "") for member in ("key", "range_end", "value")):
        valid = re.match("[A-Za-z0-9+/]*", text).end()
        fault = f"illegal base64 data at input byte {valid if valid < len(text) else valid - valid % 4}"
        require(valid % 4 != 1 and text[valid:] == "=" * (-valid % 4), 400, fault, prefix="")
    require(call.body.get("key"), 400, "key is not provided")


def keys_in_range(call, state):
    check_bytes(call)
    start = b64decode(call.body["key"])
    end = b64decode(call.body.get("range_end", "")) or start + b"\0"
    rows = {b64decode(row["key"]): row for row in state["kvs"]}
    return [rows[key] for key in sorted(rows) if start <= key and (key < end or end == b"\0")]


@rules.tool("post_kv_range")
def read_keys(call, state):
    order, limit = call.body.get("sort_order", "NONE"), max(integer(call, "limit"), 0)
    fault = f'unknown value "{order}" for enum etcdserverpb.RangeRequest_SortOrder'
    require(order in ("NONE", "ASCEND", "DESCEND", 0, 1, 2), 400, fault, prefix="")
    rows = keys_in_range(call, state)[:: -1 if order in ("DESCEND", 2) else 1]
    hidden = "value" if call.body.get("keys_only") else None
    kvs = [{name: cell for name, cell in row.shown().items() if cell and name != hidden} for row in rows]
    page = {} if call.body.get("count_only") else {"kvs": kvs[: limit or None], "more": 0 < limit < len(kvs)}
    return answer(state, **page, count=rows and str(len(rows)))


@rules.tool("post_kv_put")
def put_key(call, state):
    check_bytes(call)
    lease = state["leases"].get(lease_id := integer(call, "lease"))
    require(lease or not lease_id, 404, "requested lease not found")
    key, revision = call.body["key"], increment(state["header"].get(), "revision")
    row = state["kvs"].get(key) or state["kvs"].insert(key=key, create_revision=revision, version="0")
    row.update(value=call.body.get("value", ""), lease=lease, mod_revision=revision)
    increment(row, "version")
    return answer(state)


@rules.tool("post_kv_deleterange")
def delete_keys(call, state):
    if rows := keys_in_range(call, state):
        increment(state["header"].get(), "revision")
    for row in rows:
        row.delete()
    return answer(state, deleted=rows and str(len(rows)))


@rules.tool("post_lease_grant")
def grant_lease(call, state):
    lease_id, seconds = integer(call, "ID") or int(state.token(15), 16), max(integer(call, "TTL"), 2)
    require(seconds <= 9_000_000_000, 400, "too large lease TTL", code=11)
    require(lease_id not in state["leases"], 412, "lease already exists")
    state["leases"].insert(ID=str(lease_id), TTL=seconds)
    return answer(state, ID=str(lease_id), TTL=str(seconds))


@rules.tool("post_lease_revoke")
def revoke_lease(call, state):
    require(lease := state["leases"].get(integer(call, "ID")), 404, "requested lease not found")
    if state["kvs"].where(lease=lease["ID"]):
        increment(state["header"].get(), "revision")
    lease.delete()
    return answer(state)


@rules.tool("post_lease_leases")
def leases_by_expiry(call, state):
    leases = sorted(state["leases"], key=lambda row: (row.get("TTL") or float("inf"), int(row["ID"])))
    if any((row.get("TTL") or 0) > 900 for row in leases):
        state.doubt("the first leases are only known to last over 900 seconds, so they may come earlier")
    return answer(state, leases=[{"ID": row["ID"]} for row in leases])


def account(state, kind, name):
    require(row := state[f"{kind}s"].get(name or ""), 412, f"{kind} name not found")
    return row


@rules.tool("post_auth_*")
def users_and_roles(call, state):
    match call.tool.split("_")[2:]:
        case kind, "list":
            return answer(state, **{f"{kind}s": sorted(row["name"] for row in state[f"{kind}s"])})
        case kind, "add":
            require(name := call.body.get("name"), 400, f"{kind} name is empty")
            require(name not in state[f"{kind}s"], 412, f"{kind} name already exists")
            state[f"{kind}s"].insert(name=name)
        case "user", "get":
            return answer(state, roles=account(state, "user", call.body.get("name"))["roles"])
        case "user", "grant":
            user, role = account(state, "user", call.body.get("user")), call.body.get("role", "")
            require(role == "root" or role in state["roles"], 412, "role name not found")
            user["roles"] = sorted({*user["roles"], role})
        case "user", "delete":
            account(state, "user", call.body.get("name")).delete()
        case "role", "delete":
            account(state, "role", role := call.body.get("role")).delete()
            for user in state["users"].where(roles=role):
                user["roles"] = [other for other in user["roles"] if other != role]
    return answer(state)
