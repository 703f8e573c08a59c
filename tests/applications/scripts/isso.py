"""Isso: comments, replies, votes and moderation. The capture clicks through its widget and its admin pages."""

import re

from tests.applications.isso import PASSWORD, POSTS, Isso, comment
from tests.applications.visitor import Visitor

APPLICATION = Isso


class Blog(Visitor):
    def open(self, post):
        self.go("/")
        self.click(self.page.locator(f'a[href^="/{post}/"]'))

    def reload(self):
        self.page.reload()
        self.rest()

    def reveal(self):
        while (hidden := self.page.locator(".isso-load-hidden")).count():
            self.click(hidden.first)

    def act(self, key, *actions):
        for action in actions:
            self.click(self.page.locator(f"#isso-{key} .isso-{action}").first)

    def write(self, author, text, parent=None, website="", preview=False):
        if parent:
            self.act(parent, "reply")
        box = self.page.locator(f"#isso-{parent} .isso-postbox" if parent else "#isso-thread > .isso-postbox")
        box.locator("textarea").fill(text)
        for name, value in (("author", author), ("email", author and f"{author.lower()}@mail.example")):
            box.locator(f"[name={name}]").fill(value)
        box.locator("[name=website]").fill(website)
        if preview:
            self.click(box.locator("[name=preview]"))
            self.click(box.locator("[name=edit]"))
        self.click(box.locator("[type=submit]"))

    def edit(self, key, text):
        self.act(key, "edit")
        self.page.locator(f"#isso-{key} textarea").first.fill(text)
        self.act(key, "edit")

    def moderate(self, key, action):
        self.click(self.page.locator(f"#isso-{key} a.{action}"))

    def correct(self, key, text):
        self.click(self.page.locator(f"#edit-btn-{key}"))
        self.page.fill(f"#isso-text-{key}-textarea", text)
        self.click(self.page.locator(f"#send-edit-btn-{key}"))


def browse(page, url):
    page.goto(f"{url}/info")
    blog = Blog(page, re.search(r'"origin": "(.*?)"', page.inner_text("body"))[1])
    for part in (_read, _take_part):
        part(blog)
    _moderate(blog, url)
    for post in ("pruning", "jam", "bees", "cider"):
        blog.open(post)
        blog.reveal()
    blog.go("/")


def _read(blog):
    for post in POSTS:
        blog.open(post)
        blog.reveal()


def _take_part(blog):
    blog.open("cider")
    blog.write("Mara", "We got **forty** litres last year.", preview=True)
    blog.write("Owen", "Yes, on any Saturday.", parent=22, website="https://orchard.example")
    blog.act(21, "upvote")
    blog.reload()
    blog.edit(26, "We got **fifty** litres last year.")
    blog.act(26, "upvote")
    blog.reload()

    blog.open("jam")
    blog.act(10, "upvote", "upvote")
    blog.act(14, "downvote")
    blog.reload()

    blog.open("fair")
    blog.write("Tom", "Is there parking?", website="my garden page")
    blog.reload()
    blog.write("Tom", "Is there parking nearby?", website="tom.example")
    blog.reload()
    blog.write("Ines", "Behind the *school*.", parent=28, preview=True)
    blog.edit(29, "Behind the church, sorry.")
    blog.reload()
    blog.act(28, "delete", "delete")
    blog.reload()

    blog.open("frost")
    blog.act(24, "downvote")
    blog.write("Priya", "Posted on the wrong page")
    blog.reload()
    blog.act(30, "delete", "delete")
    blog.reload()

    blog.open("bees")
    blog.write("Felix", "Do they bother the pickers?")
    blog.reload()


def _moderate(blog, url):
    page = blog.page
    page.goto(f"{url}/admin/")
    page.fill("[name=password]", PASSWORD)
    blog.key("Enter")
    for key in (9, 30):
        blog.moderate(key, "validate")
    blog.moderate(16, "delete")
    blog.choose("link", re.compile(r"Valid \("))
    blog.choose("link", re.compile(r"^\s*likes"))
    blog.correct(7, "")
    blog.correct(7, "My pear tree has never looked so well.")
    blog.correct(19, "Will you sell the honey at the fair?")
    blog.moderate(13, "delete")


def thread(api, post):
    query = {"uri": f"/{post}/", "sort": POSTS[post][1], "offset": 0, "limit": 4, "nested_limit": 2}
    return api.get("/", params=query)["replies"]


def more(api, post, offset, parent=None):
    query = {"uri": f"/{post}/", "sort": POSTS[post][1], "offset": offset, "limit": 3, "nested_limit": 2}
    return api.get("/", params=query | ({"parent": parent} if parent else {}))["replies"]


def count(api, *posts):
    return api.post("/count", [f"/{post}/" for post in posts])


def write(api, post, *values, status=None, **options):
    answer = api.post("/new", comment(post, *values, **options), params={"uri": f"/{post}/"}, status=status)
    return None if status else answer["id"]


def preview(api, text):
    api.post("/preview", {"text": text})


def source(api, key, status=None):
    api.get(f"/id/{key}?plain=1", status=status)


def edit(api, key, text, status=None):
    api.put(f"/id/{key}", {"text": text}, status=status)


def remove(api, key, status=None):
    api.delete(f"/id/{key}", headers={"Content-Type": "application/json"}, status=status)


def vote(api, key, way="like"):
    api.post(f"/id/{key}/{way}", headers={"Content-Type": "application/json"})


class Moderator:
    """Each comment has a signed key for moderating it. Only the admin pages show it, and they are not recorded."""

    def __init__(self, api):
        self.api = api
        api.post("/login/", data={"password": PASSWORD})
        pages = "".join(api.get(f"/admin/?mode={mode}") for mode in (1, 2))
        self.keys = {int(key): signed for key, signed in re.findall(r"send_edit\((\d+), '(.*?)'", pages)}

    def act(self, key, action, body=None, status=None):
        self.api.post(f"/id/{key}/{action}/{self.keys[key]}", body, status=status)

    def correct(self, key, author, text, website="", status=None):
        body = {"text": text, "author": author, "email": f"{author.lower()}@mail.example", "website": website}
        self.act(key, "edit", body, status)


def reads(api):
    for post in ("frost", "jam", "fair", "bees", "pruning", "cider"):
        thread(api, post)
    api.get("/config")
    for post, offset in (("pruning", 1), ("pruning", 3), ("jam", 2), ("jam", 3), ("bees", 1), ("frost", 1)):
        more(api, post, offset)
    for post, offset, parent in (("pruning", 0, 1), ("pruning", 1, 1), ("jam", 0, 11), ("bees", 0, 17)):
        more(api, post, offset, parent)
    for posts in (("jam",), ("frost", "pruning"), ("fair", "cider", "bees"), ("bees", "jam", "pruning", "frost")):
        count(api, *posts)
    for text in ("See you on Sunday.", "A **very** good year.", "Try the *early* sort.", "Is it ripe yet?"):
        preview(api, text)


def writes(api):
    first = write(api, "frost", "Tom", "Candles kept our vines alive.")
    thread(api, "frost")
    source(api, first)
    edit(api, first, "Candles kept *most* of our vines alive.")
    reply = write(api, "frost", "Ines", "Which fleece do you use?", 25)
    thread(api, "frost")
    vote(api, 17)
    vote(api, 19, "dislike")
    write(api, "bees", "Owen", "One can rescue the other.", 17, "https://orchard.example")
    thread(api, "bees")
    remove(api, reply)
    thread(api, "frost")
    write(api, "fair", "Priya", "I will bring a cake.")
    write(api, "fair", "Hana", "When do the gates open?")
    thread(api, "fair")
    count(api, "fair", "frost", "bees")
    moderator = Moderator(api)
    moderator.act(23, "activate")
    moderator.correct(22, "Ines", "Can we bring our own pears?")
    thread(api, "cider")
    moderator.act(6, "delete")
    vote(api, 5)
    thread(api, "pruning")
    vote(api, 15, "dislike")
    thread(api, "jam")
    count(api, "cider", "pruning")


def errors(api):
    write(api, "jam", "Mara", "My own recipe is online.", website="see my blog", status=400)
    write(api, "bees", "Ines", "Ours are calm.", 17, "not a link", status=400)
    write(api, "frost", "Tom", "Ok", status=400)
    write(api, "cider", "Priya", "", status=400)
    count(api, "jam", "bees", "frost", "cider")
    own = write(api, "bees", "Tom", "Mind the wasps in August.")
    edit(api, own, "", status=400)
    vote(api, own)
    vote(api, 21, "dislike")
    vote(api, 21, "dislike")
    vote(api, 21)
    thread(api, "cider")
    source(api, 5, status=403)
    edit(api, 11, "Add nutmeg instead.", status=403)
    remove(api, 24, status=403)
    source(api, 70, status=404)
    remove(api, own)
    source(api, own, status=404)
    moderator = Moderator(api)
    moderator.correct(25, "Mara", "", status=400)
    moderator.correct(10, "Priya", "Half the sugar is enough.", "my kitchen", status=400)
    moderator.act(14, "activate")
    moderator.act(20, "delete")
    moderator.act(20, "activate", status=404)
    moderator.act(20, "delete", status=404)
    thread(api, "bees")


def tasks(api):
    # Thank the author of the best tip on jam, and vote for it.
    best = thread(api, "jam")[0]
    vote(api, best["id"])
    preview(api, "Thanks, it was **lovely**.")
    write(api, "jam", "Priya", "Thanks, it was **lovely**.", best["id"])
    thread(api, "jam")

    # Ask a question, correct it, and take it back once it is answered.
    question = write(api, "frost", "Ines", "How cold did it get in April?")
    source(api, question)
    edit(api, question, "How cold did it get in May?")
    write(api, "frost", "Owen", "Four below zero.", question)
    remove(api, question)
    thread(api, "frost")

    # Publish a newcomer's comment, and answer it.
    moderator = Moderator(api)
    count(api, "bees")
    moderator.act(20, "activate")
    newest = thread(api, "bees")[0]
    write(api, "bees", "Mara", "Did you catch them again?", newest["id"])
    thread(api, "bees")
    count(api, "bees", "frost")

    # Remove the replies on pruning that were voted down, and vote for its last comment.
    first = thread(api, "pruning")[0]
    for reply in first["replies"] + more(api, "pruning", 2, first["id"]):
        if reply["dislikes"] > reply["likes"]:
            moderator.act(reply["id"], "delete")
    vote(api, more(api, "pruning", 4)[-1]["id"])
    more(api, "pruning", 4)
    thread(api, "pruning")
    count(api, "pruning", "jam")
