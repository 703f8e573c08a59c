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
FORBIDDEN = "You don't have the permission to access the requested resource. "
FORBIDDEN += "It is either read-protected or not readable by the server."
NOT_FOUND = "The requested URL was not found on the server. "
NOT_FOUND += "If you entered the URL manually please check your spelling and try again."

rules = reapipe.Rules()
rules.add_columns("comments", {"email": None, "has_cookie": False, "rewritten": False, "voted": False})


def require(condition, reason, status=400):
    if not condition:
        title, reason = HTTPStatus(status).phrase, reason.replace("'", "&#39;")
        page = f"<!doctype html>\n<html lang=en>\n<title>{status} {title}</title>\n<h1>{title}</h1>\n<p>{reason}</p>\n"
        raise reapipe.ApiError(status, page, {"content-type": "text/html; charset=utf-8"})


def render(markdown, state):
    if markdown.startswith("<p>"):  # The capture shows the start comments only as HTML.
        return markdown
    if re.search(r"[][<>'\\#^@`~\n]|://|www\.|^\s*([-+*]|\d+\.) ", markdown):
        state.doubt("the capture shows no Markdown but emphasis")
    text = html.escape(markdown.strip()).replace("&#x27;", "&#39;")
    for mark, tag in {r"\*\*": "strong", "__": "strong", r"\*": "em", "_": "em", "~~": "del", "`": "code"}.items():
        text = re.sub(rf"(?<!\w){mark}(\S.*?){mark}", rf"<{tag}>\1</{tag}>", text)
    text = re.sub(r"\[(.+?)]\((\S+?)\)", r'<a href="\2" rel="nofollow noopener">\1</a>', text)
    return "\n".join(f"<p>{paragraph}</p>" for paragraph in re.split(r"\n\n+", text))


def shown(comment, state, *extra, plain=False):
    text = comment["text"] if plain else render(comment["text"], state)
    return {name: comment[name] for name in FIELDS + extra} | {"text": text}


def verified(body):
    require(body and body.get("text") is not None, "text is missing")
    require(isinstance(body.get("parent"), int | None), "parent must be an integer or null")
    for name in ("text", "author", "website", "email"):
        require(isinstance(body.get(name), str | None), f"{name} must be a string or null")
    require(len(body["text"].rstrip()) >= 3, "text is too short (minimum length: 3)")
    require(not body.get("website") or WEBSITE.fullmatch(body["website"]), "Website not Django-conform")
    cells = {name: body[name] and html.escape(body[name], quote=False) for name in body.keys() & {"author", "website"}}
    return cells | {"text": body["text"]}


def remove(comment, comments):
    """A deleted comment stays, blanked, for as long as it has replies."""
    comment.update(mode=DELETED, text="", author=None, website=None)
    for blank in reversed(comments.where(mode=DELETED)):
        if not comments.where(parent=blank["id"]):
            blank.delete()


@rules.start
def fill_the_moderation_queue(state):
    """A gap in the ids is taken for a pending comment, on the page of the one before it."""
    comments = state["comments"]
    for call, _ in state.recorded("post_id_activate_by_id_id_id"):
        if comment := comments.get(call.path["id_id"]):
            comment["mode"] = PENDING
    for gap in [number for number in range(1, max(c["id"] for c in comments)) if number not in comments]:
        comments.insert({"id": gap, "@uri": comments.get(gap - 1)["@uri"], "mode": PENDING, "text": ""})


@rules.tool("get_root")
def list_comments(call, state):
    require((uri := call.query.get("uri")) is not None, "missing uri query")
    order = ORDERS.get(call.query.get("sort", "oldest"))
    require(order, "Invalid sort option. Must be one of: 'newest', 'oldest', 'upvotes'")
    thread = sorted((c for c in state["comments"].where({"@uri": uri}) if c["mode"] != PENDING), key=order)

    def number(name, default=None):
        require(re.fullmatch(r"-?\d+", call.query.get(name, "0")), f"{name} should be integer")
        return int(call.query[name]) if name in call.query else default

    def page(parent, limit, offset=0):
        rows = [comment for comment in thread if comment["parent"] == parent]
        kept = rows if limit is None else rows[offset:][: limit if limit >= 0 else None]
        replies = [shown(comment, state, "hash") for comment in kept]
        return {"total_replies": len(rows), "hidden_replies": len(rows) - len(replies) - offset, "replies": replies}

    limit, offset, parent = number("limit"), number("offset", 0), number("parent")
    require(offset >= 0, "offset should not be negative")
    nested_limit, answer = number("nested_limit", limit), page(parent, limit, offset)
    if parent is None:
        answer.update(total_replies=len(thread), replies=[c | page(c["id"], nested_limit) for c in answer["replies"]])
    return {"id": parent, **answer, "config": dict(state["config"].get())}


@rules.tool("post_count")
def count(call, state):
    return [len(state["comments"].where({"@uri": uri, "mode": PUBLIC})) for uri in call.body]


@rules.tool("post_preview")
def preview(call, state):
    require(call.body and call.body.get("text") is not None, "no text given")
    return {"text": render(call.body["text"], state)}


@rules.tool("post_new")
def create(call, state):
    require(uri := call.query.get("uri"), "missing uri query")
    comments, cells, email = state["comments"], verified(call.body), call.body.get("email")
    untitled = f"Cannot create new thread: URI {uri} is not accessible and no title was provided."
    has_title = call.body.get("title") or comments.where({"@uri": uri})
    require(has_title, f"{untitled} Please provide a title parameter in your request.")
    if cells.get("website") and not cells["website"].startswith(("http://", "https://")):
        cells["website"] = f"http://{cells['website']}"
    if (parent := comments.get(call.body.get("parent"))) and parent["@uri"] == uri:
        cells["parent"] = parent["parent"] or parent["id"]
    cells["hash"] = hashlib.pbkdf2_hmac("sha1", (email or ADDRESS).encode(), SALT, 1000, 6).hex()
    cells["mode"] = PUBLIC if email and comments.where(hash=cells["hash"], mode=PUBLIC) else PENDING
    cells["id"] = max((comment["id"] for comment in comments), default=0) + 1  # SQLite reuses the last id.
    cells |= {"@uri": uri, "email": email, "notification": call.body.get("notification")}
    comment = comments.insert(cells | {"has_cookie": True, "voted": True})
    return reapipe.Reply(201 if comment["mode"] == PUBLIC else 202, shown(comment, state, "hash"))


@rules.tool("get_id_by_id_id", "put_id_by_id_id", "delete_id_by_id_id")
def as_author(call, state):
    comment = state["comments"].get(call.path["id_id"])
    if call.tool.startswith("get"):
        require(comment, NOT_FOUND, 404)
        require(comment["has_cookie"], FORBIDDEN, 403)
        return shown(comment, state, plain=call.query.get("plain", "0") != "0")
    require(comment and comment["has_cookie"] and not comment["rewritten"], FORBIDDEN, 403)  # Cookies sign the text.
    if call.tool.startswith("put"):
        comment.update(verified(call.body), modified=state.now.timestamp())
        return shown(comment, state)
    comment["has_cookie"] = False
    remove(comment, state["comments"])
    return shown(comment, state, plain=True) if call.path["id_id"] in state["comments"] else reapipe.Reply(200)


@rules.tool("post_id_activate_*", "post_id_edit_*", "post_id_delete_*")
def as_moderator(call, state):
    require(comment := state["comments"].get(call.path["id_id"]), NOT_FOUND, 404)
    if "edit" in call.tool:
        comment.update(verified(call.body), rewritten=comment["rewritten"] or call.body["text"] != comment["text"])
        return shown(comment, state, plain=True)
    if "delete" in call.tool:
        remove(comment, state["comments"])
        return "Comment has been deleted"
    if not comment["text"]:
        state.doubt("the capture does not show what this comment said")
    before = comment["mode"]
    comment["mode"] = PUBLIC if before == PENDING else before
    return "Already activated" if before == PUBLIC else "Comment has been activated"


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
