"""Keystone: the authors, posts and tags of a magazine. The capture clicks through its Admin UI."""

import re

from tests.applications.keystone import ROUTE, Keystone, email
from tests.applications.visitor import Visitor

APPLICATION = Keystone
CLOCKS, COUNTERS = (), ()
SEARCHED = {"Author": ("name", "email"), "Post": ("title", "status"), "Tag": ("name",)}


class Editor(Visitor):
    def press(self, name, within=None):
        self.click((within or self.page).get_by_role("button", name=name, exact=True).last)

    def section(self, name):
        self.choose("link", name, self.page.get_by_role("navigation", name="main"))

    def search(self, *words):
        for word in (*words, ""):
            self.page.get_by_role("searchbox").fill(word)
            self.key("Enter")

    def open(self, section, label):
        self.section(section)
        if not self.page.get_by_role("rowheader", name=label, exact=True).count():
            self.press(re.compile("next", re.IGNORECASE))
        self.click(self.page.get_by_role("rowheader", name=label, exact=True))

    def enter(self, button, **values):
        for name, value in values.items():
            if name == "Status":
                self.choose("button", name)
                self.choose("option", value)
            elif name in ("Author", "Tags"):
                box = self.page.get_by_role("combobox", name=name)
                box.fill("")
                box.press_sequentially(value[:4])
                self.rest()
                self.choose("option", value)
                if box.get_attribute("aria-expanded") == "true":
                    self.key("Escape")
            else:
                self.page.get_by_role("textbox", name=name).fill(value)
                self.key("Tab")
        self.press(button)

    def create(self, kind, **values):
        self.section(f"{kind}s")
        self.press(f"New {kind}")
        self.enter("Create", **values)

    def edit(self, section, label, **values):
        self.open(section, label)
        self.enter("Save", **values)

    def delete(self, section, label):
        self.open(section, label)
        self.press("Delete")
        self.press("Yes, delete")


def browse(page, url):
    editor = Editor(page, url)
    page.set_default_timeout(10_000)
    page.on("dialog", lambda question: question.accept())
    editor.go("/")
    editor.section("Authors")
    editor.search("ra")
    editor.section("Tags")
    editor.section("Posts")
    editor.press(re.compile("next", re.IGNORECASE))
    editor.search("apples", "bees")
    editor.open("Authors", "Ines Duarte")
    editor.open("Tags", "winter")
    editor.open("Posts", "Life on clay")
    editor.create("Author", Name="Nadia Karam", Email=email("Nadia"))
    editor.create("Author", Name="Colm Avery", Email=email("Colm"))
    editor.create("Tag", Name="cider")
    editor.create("Tag", Name="birds")
    editor.create("Post", Title="Nest boxes", Words="420", Author="Nadia Karam", Tags="birds")
    editor.create("Post", Title="Mending a press", Status="Review", Words="880", Author="Owen Price", Tags="tools")
    editor.edit("Posts", "Sharpening shears", Status="Published", Words="340")
    editor.edit("Posts", "Storing apples", Title="Storing late apples", Author="Lars Berg", Tags="market")
    editor.edit("Authors", "Tom Hale", Name="Thomas Hale")
    editor.edit("Authors", "Priya Rao", Email=email("Rao"))
    editor.edit("Tags", "soil", Name="earth")
    editor.edit("Tags", "cider", Name="drinks")
    editor.create("Tag", Name="fruit")
    editor.edit("Authors", "Colm Avery", Email=email("Mara"))
    editor.delete("Posts", "Choosing a ladder")
    editor.open("Posts", "Honey cake")
    link = page.url.removeprefix(url)
    editor.delete("Posts", "Honey cake")
    editor.go(link)
    editor.delete("Tags", "drinks")
    editor.delete("Tags", "market")
    editor.delete("Authors", "Colm Avery")
    editor.delete("Authors", "Owen Price")
    editor.section("Posts")
    for column in ("Words", "Words", "Title"):
        editor.choose("columnheader", column)
    editor.press("Filter")
    editor.choose("menuitem", "Status")
    editor.choose("row", "Draft", page.get_by_role("dialog"))
    editor.press("Add")
    editor.section("Dashboard")


def matches(kind, word):
    return {"OR": [{"id": {"equals": word}}, *({name: {"contains": word}} for name in SEARCHED[kind])]}


def rows(api, kind, word=None, status=None, skip=0, **order):
    """A page of a list, as ids by label."""
    conditions = [*([matches(kind, word)] if word else []), *([{"status": {"in": [status]}}] if status else [])]
    variables = {"where": {"AND": conditions} if conditions else {}, "take": 10, "skip": skip}
    items = api.ask(f"$where: {kind}WhereInput,", **variables | ({"orderBy": [order]} if order else {}))["items"]
    return {item[SEARCHED[kind][0]]: item["id"] for item in items}


def suggest(api, kind, word):
    items = api.ask("RelationshipSelect", f"{kind}WhereInput!", where=matches(kind, word), take=10, skip=0)["items"]
    return items[0]["id"] if items else None


def show(api, kind, key):
    return api.ask("KsFetchItem", f"item: {kind.lower()}(", listKey=kind, id=key)["item"]


def create(api, kind, fails=False, **data):
    return (api.ask(f"create{kind}(", fails=fails, data=data)["item"] or {}).get("id")


def update(api, kind, key, fails=False, **data):
    api.ask(f"update{kind}(", fails=fails, id=key, data=data)


def delete(api, kind, key):
    api.ask(f"delete{kind}(", id=key)


def counts(api):
    api.ask("KsFetchListCounts")


def by(author):
    return {"connect": {"id": author}}


def tagged(*tags):
    return {"connect": [{"id": tag} for tag in tags]}


def casual(api):
    counts(api)
    authors, tags, posts = (rows(api, kind) for kind in ("Author", "Tag", "Post"))
    rows(api, "Post", skip=10)
    rows(api, "Author", "ra")
    rows(api, "Post", "apples")
    rows(api, "Post", status="draft")
    rows(api, "Post", words="desc")
    rows(api, "Post", title="asc")
    show(api, "Author", authors["Ines Duarte"])
    show(api, "Tag", tags["winter"])
    show(api, "Post", posts["Life on clay"])
    show(api, "Author", create(api, "Author", name="Nadia Karam", email=email("Nadia")))
    show(api, "Tag", create(api, "Tag", name="birds"))
    links = {"author": by(suggest(api, "Author", "Nadi")), "tags": tagged(suggest(api, "Tag", "bird"))}
    show(api, "Post", create(api, "Post", title="Nest boxes", words=420, **links))
    for kind, key, change in (
        ("Post", posts["Sharpening shears"], {"status": "published", "words": 340}),
        ("Author", authors["Tom Hale"], {"name": "Thomas Hale"}),
        ("Tag", tags["soil"], {"name": "earth"}),
    ):
        update(api, kind, key, **change)
        show(api, kind, key)
    for kind, key in (("Post", posts["Choosing a ladder"]), ("Tag", tags["market"]), ("Author", authors["Lars Berg"])):
        delete(api, kind, key)
        rows(api, kind)
    counts(api)


def reads(api):
    posts, tags, authors = (rows(api, kind) for kind in ("Post", "Tag", "Author"))
    for title in ("A year with bees", "Cider from windfalls", "Our first market day"):
        show(api, "Post", posts[title])
    rows(api, "Post", "trees")
    rows(api, "Post", "review")
    rows(api, "Post", status="published")
    rows(api, "Post", title="desc")
    rows(api, "Post", skip=10, words="asc")
    rows(api, "Post", status="review", words="desc")
    rows(api, "Post", "in", status="draft")
    for name in ("Mara Lind", "Lars Berg"):
        show(api, "Author", authors[name])
    rows(api, "Author", "en")
    rows(api, "Author", "tom@")
    for name in ("bees", "recipes"):
        show(api, "Tag", tags[name])
    suggest(api, "Tag", "wint")
    suggest(api, "Tag", "r")
    suggest(api, "Author", "Pri")
    show(api, "Post", rows(api, "Post", "Quince")["Quince paste"])


def writes(api):
    tags, posts, authors = (rows(api, kind) for kind in ("Tag", "Post", "Author"))
    update(api, "Post", posts["Life on clay"], status="published", words=1620)
    show(api, "Post", posts["Life on clay"])
    delete(api, "Post", posts["Plum jam for beginners"])
    rows(api, "Post")
    show(api, "Tag", tags["recipes"])
    show(api, "Tag", create(api, "Tag", name="weather"))
    update(api, "Tag", tags["bees"], name="hives")
    rows(api, "Tag")
    links = {"author": by(authors["Priya Rao"]), "tags": tagged(tags["winter"])}
    show(api, "Post", create(api, "Post", title="A stall in the snow", words=530, **links))
    show(api, "Author", authors["Priya Rao"])
    create(api, "Author", name="Edith Marsh", email=email("Edith"))
    update(api, "Author", authors["Ines Duarte"], name="Ines Neves")
    delete(api, "Author", authors["Tom Hale"])
    rows(api, "Author")
    show(api, "Post", posts["A year with bees"])
    delete(api, "Tag", tags["fruit"])
    show(api, "Post", posts["Pruning pear trees"])
    counts(api)


def errors(api):
    authors, tags, posts = (rows(api, kind) for kind in ("Author", "Tag", "Post"))
    create(api, "Tag", fails=True, name="winter")
    update(api, "Tag", tags["tools"], fails=True, name="bees")
    show(api, "Tag", tags["tools"])
    create(api, "Author", fails=True, name="Tom Reed", email=email("Tom"))
    update(api, "Author", authors["Lars Berg"], fails=True, email=email("Ines"))
    rows(api, "Author")
    for kind, key in (
        ("Post", posts["Cider from windfalls"]),
        ("Tag", tags["recipes"]),
        ("Author", authors["Tom Hale"]),
    ):
        delete(api, kind, key)
        show(api, kind, key)
    create(api, "Tag", name="recipes")
    create(api, "Tag", fails=True, name="recipes")
    update(api, "Tag", tags["soil"], fails=True, name="recipes")
    rows(api, "Tag")
    update(api, "Author", authors["Owen Price"], fails=True, name="Owen Rao", email=email("Priya"))
    show(api, "Author", authors["Owen Price"])
    show(api, "Post", "cmy0a7k2p0004x51bq8r3t6wz")
    rows(api, "Post", "banana")
    suggest(api, "Author", "Zoe")
    counts(api)


def tasks(api):
    # Publish all that is in review.
    for key in rows(api, "Post", status="review").values():
        update(api, "Post", key, status="published")
    rows(api, "Post", status="review")
    rows(api, "Post", status="published", title="asc")

    # Hand a leaving author's posts to a new one.
    leaving = rows(api, "Author", "Owen")["Owen Price"]
    new = create(api, "Author", name="Jonas Vik", email=email("Jonas"))
    for post in show(api, "Author", leaving)["posts"]:
        update(api, "Post", post["id"], author=by(new))
    delete(api, "Author", leaving)
    show(api, "Author", new)
    rows(api, "Author")

    # Gather the posts on trees under a new tag, and add one.
    tag = create(api, "Tag", name="trees")
    for key in rows(api, "Post", "trees").values():
        update(api, "Post", key, tags=tagged(tag))
    author = suggest(api, "Author", "Mara")
    create(api, "Post", title="Staking a sapling", status="review", words=310, author=by(author), tags=tagged(tag))
    show(api, "Tag", tag)
    rows(api, "Post", skip=10)
    rows(api, "Tag")
    counts(api)


def all_rows(api):
    """A link is shown once, in its post."""
    query = """{
        authors { id name email active }
        tags { id name }
        posts { id title status words author { id } tags(orderBy: {id: asc}) { id } }
    }"""
    tables = api.post(ROUTE, {"query": query})["data"]
    return {table: {row["id"]: row for row in found} for table, found in tables.items()}
