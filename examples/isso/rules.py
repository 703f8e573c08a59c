"""Isso 0.14 with moderation on, for one client that keeps its cookies and has valid moderation keys."""

import hashlib
import html
import re
from http import HTTPStatus

import reapipe

PUBLIC, PENDING, DELETED = 1, 2, 4
ADDRESS, SALT = "127.0.0.0", b"Eech7co8Ohloopo9Ol6baimi"  # The client's masked address, and Isso's default salt.
FIELDS = ("id", "parent", "created", "modified", "mode", "author", "website", "likes", "dislikes", "notification")
ORDERS = {"newest": lambda c: -c["id"], "oldest": lambda c: c["id"], "upvotes": lambda c: c["dislikes"] - c["likes"]}
WEBSITE = re.compile(r"(https?://)?((\w([\w-]*\w)?\.)+[\w-]{2,}\.?|localhost|\d+(\.\d+){3})(:\d+)?(/?|[/?]\S+)", re.I)
PAGE = "<!doctype html>\n<html lang=en>\n<title>{0} {0.phrase}</title>\n<h1>{0.phrase}</h1>\n<p>{1}</p>\n"
FORBIDDEN = "You don&#39;t have the permission to access the requested resource. It is either read-protected or not readable by the server."  # noqa: E501
NOT_FOUND = "The requested URL was not found on the server. If you entered the URL manually please check your spelling and try again."  # noqa: E501

rules = reapipe.Rules()
rules.add_columns("comments", {"has_cookie": False, "voted": False})


def require(condition, reason, status=400):
    if not condition:
        raise reapipe.ApiError(status, PAGE.format(HTTPStatus(status), reason), {"content-type": "text/html"})


def render(markdown, state):
    if markdown.startswith("<p>"):  # The capture shows the start comments only as HTML.
        return markdown
    if re.search(r"[][<>'\\#^@`~_\n]|://|www\.|^\s*([-+*]|\d+\.) ", markdown):
        state.doubt("the capture shows no Markdown but emphasis")
    text = re.sub(r"\*\*(\S.*?)\*\*", r"<strong>\1</strong>", html.escape(markdown.strip()))
    return "<p>{}</p>".format(re.sub(r"\*(\S.*?)\*", r"<em>\1</em>", text))


def shown(comment, state, *extra, plain=False):
    text = comment["text"] if plain else render(comment["text"], state)
    return {name: comment[name] for name in FIELDS + extra} | {"text": text}


def verified(body):
    require(body and body.get("text") is not None, "text is missing")
    require(len(body["text"].rstrip()) >= 3, "text is too short (minimum length: 3)")
    require(not body.get("website") or WEBSITE.fullmatch(body["website"]), "Website not Django-conform")
    return {name: body[name] for name in ("text", "author", "website") if name in body}


def remove(comment, comments):
    """A deleted comment stays, blanked, for as long as it has replies."""
    comment.update(mode=DELETED, text="", author=None, website=None, has_cookie=False)
    for blank in reversed(comments.where(mode=DELETED)):
        if not comments.where(parent=blank["id"]):
            blank.delete()


@rules.start
def fill_the_moderation_queue(state):
    """A gap in the ids is taken for a pending comment, on the page of the one before it."""
    comments = state["comments"]
    for call, _ in state.recorded("post_id_activate_*"):
        if comment := comments.get(call.path["id_id"]):
            comment["mode"] = PENDING
    gaps = [number for number in range(1, max(c["id"] for c in comments)) if number not in comments]
    waiting = [comments.insert({"id": gap, "@uri": comments.get(gap - 1)["@uri"], "mode": PENDING}) for gap in gaps]
    state.doubt("the capture does not show what these comments say")
    for comment in waiting:
        comment["text"] = "?"


@rules.tool("get_root")
def list_comments(call, state):
    thread = [c for c in state["comments"].where({"@uri": call.query.get("uri")}) if c["mode"] != PENDING]
    limit, nested_limit = (int(call.query.get(name, len(thread))) for name in ("limit", "nested_limit"))

    def page(parent, limit, offset=0, order="oldest"):
        rows = sorted((comment for comment in thread if comment["parent"] == parent), key=ORDERS[order])
        replies = [shown(comment, state, "hash") for comment in rows[offset:][:limit]]
        return {"total_replies": len(rows), "hidden_replies": len(rows) - len(replies) - offset, "replies": replies}

    parent = int(call.query["parent"]) if "parent" in call.query else None
    answer = page(parent, limit, int(call.query.get("offset", 0)), call.query.get("sort", "oldest"))
    if parent is None:
        answer.update(total_replies=len(thread), replies=[c | page(c["id"], nested_limit) for c in answer["replies"]])
    return {"id": parent, **answer, "config": state["config"].get()}


@rules.tool("post_count")
def count(call, state):
    return [len(state["comments"].where({"@uri": uri, "mode": PUBLIC})) for uri in call.body]


@rules.tool("post_preview")
def preview(call, state):
    return {"text": render(call.body["text"], state)}


@rules.tool("post_new")
def create(call, state):
    require(uri := call.query.get("uri"), "missing uri query")
    comments, cells, email = state["comments"], verified(call.body), call.body.get("email")
    if cells.get("website") and not cells["website"].startswith(("http://", "https://")):
        cells["website"] = f"http://{cells['website']}"
    if (parent := comments.get(call.body.get("parent"))) and parent["@uri"] == uri:
        cells["parent"] = parent["parent"] or parent["id"]
    cells["hash"] = hashlib.pbkdf2_hmac("sha1", (email or ADDRESS).encode(), SALT, 1000, 6).hex()
    cells["mode"] = PUBLIC if email and comments.where(hash=cells["hash"], mode=PUBLIC) else PENDING
    cells["id"] = max((comment["id"] for comment in comments), default=0) + 1  # SQLite reuses the last id.
    cells |= {"@uri": uri, "notification": call.body.get("notification")}
    comment = comments.insert(cells | {"has_cookie": True, "voted": True})
    return reapipe.Reply(201 if comment["mode"] == PUBLIC else 202, shown(comment, state, "hash"))


@rules.tool("get_id_by_id_id", "put_id_by_id_id", "delete_id_by_id_id")
def as_author(call, state):
    comment = state["comments"].get(call.path["id_id"])
    require(comment or call.method != "GET", NOT_FOUND, 404)
    require(comment and comment["has_cookie"], FORBIDDEN, 403)
    if call.method == "GET":
        return shown(comment, state, plain=call.query.get("plain", "0") != "0")
    if call.method == "PUT":
        comment.update(verified(call.body), modified=state.now.timestamp())
        return shown(comment, state)
    remove(comment, state["comments"])
    return shown(comment, state, plain=True) if call.path["id_id"] in state["comments"] else None


@rules.tool("post_id_activate_*", "post_id_edit_*", "post_id_delete_*")
def as_moderator(call, state):
    require(comment := state["comments"].get(call.path["id_id"]), NOT_FOUND, 404)
    if "edit" in call.tool:
        comment.update(verified(call.body))
        return shown(comment, state, plain=True)
    if "delete" in call.tool:
        remove(comment, state["comments"])
        return "Comment has been deleted"
    was_public, comment["mode"] = comment["mode"] == PUBLIC, PUBLIC
    return "Already activated" if was_public else "Comment has been activated"


@rules.tool("post_id_like_*", "post_id_dislike_*")
def vote(call, state):
    if (comment := state["comments"].get(call.path["id_id"])) is None:
        return reapipe.Reply(200)
    column, verb = ("dislikes", "Downvote") if "dislike" in call.tool else ("likes", "Upvote")
    if comment["voted"]:
        message = f"{verb} denied because a vote has already been registered for this remote address: {ADDRESS}"
        return {"likes": comment["likes"], "dislikes": comment["dislikes"], "message": message}
    comment.update({column: comment[column] + 1, "voted": True})
    return {"likes": comment["likes"], "dislikes": comment["dislikes"]}
