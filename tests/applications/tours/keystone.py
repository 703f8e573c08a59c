"""Keystone's Admin UI, on the authors, posts and tags of a magazine."""

import re
from unittest.mock import patch

from tests.applications.keystone import AUTHORS, POSTS, TAGS, Keystone, email
from tests.applications.scripts import keystone as script
from tests.applications.tours.tour import Tour, expect

TITLES = [title for title, *_ in POSTS]
CLAY, STALL, JAM = "Life on clay", "A stall in the snow", "Plum jam for beginners"


class CarefulEditor(script.Editor):
    """It reloads the item and its list after each write."""

    def look_again(self, section):
        self.page.reload()
        self.rest()
        self.section(section)

    def create(self, kind, **values):
        super().create(kind, **values)
        self.look_again(f"{kind}s")

    def edit(self, section, label, **values):
        super().edit(section, label, **values)
        self.look_again(section)

    def delete(self, section, label):
        super().delete(section, label)
        self.page.reload()
        self.rest()


class KeystoneTour(script.Editor, Tour):
    application = Keystone

    @property
    def labels(self):
        return self.page.locator("[role=rowheader][aria-colindex='2']")

    def pager(self, direction):
        return self.page.get_by_role("button", name=f"{direction} page")

    def turn(self, direction):
        first = self.labels.first.text_content()
        self.pager(direction).click()
        expect(self.labels.first).not_to_have_text(first)

    def load(self, path):
        self.page.goto(self.url + path)

    def listed(self, path):
        """The labels on all pages. It ends on the first page, since the browser remembers where a list was left."""
        self.load(path)
        expect(self.labels.first).to_be_visible()
        labels = self.labels.all_text_contents()
        while self.pager("Next").is_enabled():
            self.turn("Next")
            labels += self.labels.all_text_contents()
        while self.pager("Previous").is_enabled():
            self.turn("Previous")
        return labels

    def expect_list(self, path, labels):
        found = self.listed(path)
        assert found == list(labels), f"{path} lists {found}"

    def expect_counts(self, *counts):
        self.load("/")
        expect(self.page.get_by_text(re.compile(r"^\d+ items$"))).to_have_text([f"{n} items" for n in counts])

    def expect_fields(self, **values):
        for name, value in values.items():
            if name == "Status":
                expect(self.page.get_by_role("button", name=name)).to_have_text(value)
            elif name in ("Posts", "Tags"):
                links = self.page.get_by_role("grid", name=f"related {name}").get_by_role("link")
                expect(links).to_have_count(len(value))
                assert sorted(links.all_text_contents()) == sorted(value)
            else:
                role = "combobox" if name == "Author" else "textbox"
                expect(self.page.get_by_role(role, name=name)).to_have_value(value)

    def expect_item(self, path, label, **values):
        """The item is on the first page of its list."""
        self.load(path)
        self.labels.filter(has_text=label).click()
        self.expect_saved(label, **values)

    def expect_saved(self, label, **values):
        expect(self.page.get_by_role("heading", level=1)).to_have_text(label)
        expect(self.page.get_by_role("button", name="Save", exact=True)).to_be_disabled()
        self.expect_fields(**values)

    def expect_deleted(self, section, label):
        expect(self.page.get_by_role("grid", name=section)).to_be_visible()
        expect(self.labels.first).to_be_visible()
        expect(self.labels.filter(has_text=label)).to_have_count(0)

    def record(self):
        for section in ("authors", "posts", "tags"):
            self.go(f"/{section}")
            self.go(f"/{section}/create")
        with patch.object(script, "Editor", CarefulEditor):
            script.browse(self.page, self.url)

    def expect_seed(self):
        self.expect_counts(6, 16, 7)
        self.expect_list("/authors", AUTHORS)
        self.expect_list("/tags", TAGS)
        self.expect_list("/posts", TITLES)
        self.expect_item("/posts", CLAY, Status="Review", Words="1,500", Author="Mara Lind", Tags=["soil"])

    def work(self):
        self.load("/posts")
        self.page.get_by_role("searchbox").fill("trees")
        self.key("Enter")
        expect(self.labels).to_have_text(["Pruning pear trees", "Frost and young trees"])
        self.search()
        expect(self.labels).to_have_text(TITLES[:10])

        # The recording shows this post only in lists.
        self.click(self.labels.filter(has_text="Cider from windfalls"))
        self.expect_saved("Cider from windfalls", Status="Published", Words="1,200")

        self.create("Author", Name="Edith Marsh", Email=email("Edith"))
        self.expect_saved("Edith Marsh", Email=email("Edith"))
        self.create("Tag", Name="weather")
        self.expect_saved("weather")
        self.create("Post", Title=STALL, Words="530", Author="Edith Marsh", Tags="weather")
        self.expect_saved(STALL, Status="Draft", Words="530", Author="Edith Marsh", Tags=["weather"])

        self.edit("Posts", CLAY, Status="Published", Words="1620", Author="Edith Marsh", Tags="weather")
        self.expect_saved(CLAY, Status="Published", Words="1,620", Author="Edith Marsh", Tags=["soil", "weather"])
        self.edit("Authors", "Ines Duarte", Name="Ines Neves")
        self.expect_saved("Ines Neves", Email=email("Ines"))
        self.edit("Tags", "winter", Name="frost")
        self.expect_saved("frost")

        for section, label in (("Posts", JAM), ("Authors", "Mara Lind"), ("Tags", "recipes")):
            self.delete(section, label)
            self.expect_deleted(section, label)

    def expect_work(self):
        self.expect_counts(6, 16, 7)
        self.expect_list("/authors", ["Owen Price", "Ines Neves", "Tom Hale", "Priya Rao", "Lars Berg", "Edith Marsh"])
        self.expect_list("/tags", ["fruit", "tools", "frost", "bees", "market", "soil", "weather"])
        self.expect_list("/posts", [*(title for title in TITLES if title != JAM), STALL])
        self.expect_item(
            "/posts", CLAY, Status="Published", Words="1,620", Author="Edith Marsh", Tags=["soil", "weather"]
        )
        self.expect_item("/authors", "Edith Marsh", Email=email("Edith"), Posts=[CLAY, STALL])
        self.expect_item("/tags", "weather", Posts=[CLAY, STALL])

    def leave_mark(self, mark):
        self.load("/tags/create")
        self.page.get_by_role("textbox", name="Name").fill(mark)
        self.page.get_by_role("button", name="Create", exact=True).click()
        self.expect_saved(mark)

    def marks(self):
        return [name for name in self.listed("/tags") if re.fullmatch(r"mark\d+", name)]


TOUR = KeystoneTour
