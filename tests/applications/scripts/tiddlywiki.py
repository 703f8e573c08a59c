"""TiddlyWiki: tiddlers with tags and fields. The capture is clicked in the wiki."""

from tests.applications.tiddlywiki import TiddlyWiki, address
from tests.applications.visitor import Visitor

APPLICATION = TiddlyWiki
EVERYTHING = (
    "[all[tiddlers]] -[[$:/isEncrypted]] -[prefix[$:/temp/]] -[prefix[$:/status/]] -[[$:/boot/boot.js]] "
    "-[[$:/boot/bootprefix.js]] -[has[plugin-type]field:platform[server]] -[[$:/library/sjcl.js]] -[[$:/core]]"
)


class Author(Visitor):
    def saved(self):
        self.page.wait_for_function("() => !$tw.syncer.isDirty()")
        self.rest()

    def open(self, title):
        self.page.locator(".tc-sidebar-search input").fill(title)
        self.click(self.page.locator(".tc-search-drop-down").get_by_role("link", name=title, exact=True).first)

    def button(self, title, label):
        self.click(self.page.locator(f'[data-tiddler-title="{title}"]').locator(f'button[title^="{label}"]').first)

    def write(self, title=None, text=None, tag=None, **fields):
        draft = self.page.locator(".tc-tiddler-edit-frame")
        if title:
            draft.locator("input.tc-titlebar").fill(title)
        if text:
            draft.frame_locator("iframe").locator("textarea").fill(text)
        if tag:
            draft.get_by_placeholder("tag name").fill(tag)
            self.key("Enter")
        for name, value in fields.items():
            draft.get_by_placeholder("field name").fill(name)
            draft.get_by_placeholder("field value").last.fill(value)
            self.click(draft.locator(".tc-edit-field-add-button button"))
        self.saved()
        self.click(draft.locator('button[title^="Confirm changes"]'))
        self.saved()

    def new(self, *values, **fields):
        self.click(self.page.locator('.tc-page-controls button[title="Create a new tiddler"]'))
        self.write(*values, **fields)

    def edit(self, name, **changes):
        self.open(name)
        self.button(name, "Edit this tiddler")
        self.write(**changes)

    def remove(self, title):
        self.open(title)
        self.button(title, "Edit this tiddler")
        self.click(self.page.locator('.tc-tiddler-edit-frame button[title^="Delete this tiddler"]'))
        self.saved()

    def refresh(self):
        self.click(self.page.locator('.tc-page-controls button[aria-label="Server status"]'))
        self.click(self.page.get_by_text("Get latest changes from the server"))
        self.saved()


def browse(page, url):
    page.on("dialog", lambda dialog: dialog.accept())
    author = Author(page, url)
    author.go("/")
    for title in ("Apple", "Cold room", "Plum jam", "Plum", "Cherry", "North slope", "Pruning/Winter", "Apple crumble"):
        author.open(title)
    author.new("Damson", "Sour, and good for gin.", "Fruit", colour="blue")
    author.new("Paint the barn", "Before the first frost.", "Task")
    author.refresh()
    author.edit("Pear", text="Ripen it indoors.", tag="Stored")
    author.edit("Damson", text="Sour, and good for jam.", height="4")
    author.edit("Order twine", title="Order string")
    author.remove("Mend the gate")
    author.remove("Paint the barn")
    author.refresh()

    # A second tab deletes a tiddler that the first still lists.
    other = Author(page.context.new_page(), url)
    other.page.on("dialog", lambda dialog: dialog.accept())
    other.go("/")
    other.open("Damson")
    author.refresh()
    other.remove("Visitors")
    other.page.close()
    author.open("Visitors")
    author.go("/")
    for title in ("Pear", "Order string"):
        author.open(title)


def listing(api):
    return api.get("/recipes/default/tiddlers.json", params={"filter": EVERYTHING})


def read(api, *titles, status=None):
    return [api.get(address(title), status=status) for title in titles][-1]


def save(api, title, text, tags, old=None, **fields):
    """The client sets the clocks. They are made up from the text, so that a probe and its twin send the same."""
    clock = f"202701041015{len(text) % 60:02}{len(title) * 17 % 1000:03}"
    body = {"created": clock, "creator": "mara", "text": text, "tags": tags, "title": title}
    body |= {"modified": clock, "modifier": "mara", "type": "text/vnd.tiddlywiki"}
    if old:
        body |= {name: str(old[name]) for name in ("created", "creator", "revision", "bag")}
    api.put(address(title), body | ({"fields": fields} if fields else {}))


def revise(api, old, tags, **changes):
    kept = {"title": old["title"], "text": old["text"]} | old.get("fields", {})
    save(api, tags=tags, old=old, **kept | changes)


def remove(api, title):
    api.delete(address(title, "bags"))


def reads(api):
    """The UI has only three reads, so this one is short."""
    api.get("/status")
    read(api, "Quince", "River bend", "Pear", "Gooseberry", "Order twine", "Quince paste", "Mend the gate", "Visitors")
    listing(api)
    read(api, "Apple crumble", "Pruning/Winter", "North slope", "Cherry", "Plum", "Plum jam", "Cold room", "Apple")


def writes(api):
    save(api, "Medlar", "Eat it when it has gone soft.", ["Fruit", "Autumn"], colour="brown")
    read(api, "Medlar")
    save(api, "Oil the press", "Use the food-safe oil.", ["Task"])
    read(api, "Oil the press")
    save(api, "Pruning/Summer", "Plums and cherries.", ["Task", "Summer work"])
    read(api, "Pruning/Summer")
    listing(api)
    revise(api, read(api, "Cherry"), ["Fruit", "Summer"], text="Pick with the stalks on.")
    read(api, "Cherry")
    revise(api, read(api, "North slope"), ["Place", "Windy"], trees="120")
    read(api, "North slope")
    revise(api, read(api, "Medlar"), ["Fruit"], colour="russet")
    read(api, "Medlar")
    remove(api, "Gooseberry")
    remove(api, "Oil the press")
    listing(api)
    remove(api, "Plum jam")
    save(api, "Pear cider", "Press, and wait for spring.", ["Recipe"], minutes="90")
    read(api, "Pear cider")
    listing(api)


def errors(api):
    read(api, "Banana", "apple", "Cold rooms", "Pruning/Spring", "Pruning", status=404)
    remove(api, "Quince")
    read(api, "Quince", status=404)
    remove(api, "Quince")
    read(api, "Quince paste")
    remove(api, "Mango")
    listing(api)
    read(api, "Sloe gin", status=404)
    save(api, "Sloe gin", "Prick each one.", ["Recipe"])
    read(api, "Sloe gin")
    remove(api, "Sloe gin")
    read(api, "Sloe gin", status=404)
    save(api, "Plum", "Written over by mistake.", ["Note"])
    read(api, "Plum")
    remove(api, "Pruning/Winter")
    read(api, "Pruning/Winter", status=404)
    save(api, "Quince", "Planted again.", ["Fruit"])
    read(api, "Quince")
    remove(api, "River bend")
    read(api, "River bend", status=404)
    listing(api)


def tasks(api):
    # Write a tiddler as the editor does, by way of a draft.
    draft = "Draft of 'New Tiddler' by mara"
    save(api, draft, "", [], **{"draft.of": "New Tiddler", "draft.title": "New Tiddler"})
    save(api, draft, "Two hives.", ["Place"], **{"draft.of": "New Tiddler", "draft.title": "Bee corner"})
    listing(api)
    save(api, "Bee corner", "Two hives.", ["Place"])
    remove(api, draft)
    read(api, "Bee corner")

    # Rename a tiddler, and mend the link to it.
    revise(api, read(api, "Cold room"), ["Place"], title="Cold store")
    remove(api, "Cold room")
    apple = read(api, "Apple")
    revise(api, apple, ["Fruit", "Autumn"], text=apple["text"].replace("Cold room", "Cold store"))
    read(api, "Cold store", "Apple")

    # Clear away the tasks, and note what was done.
    done = [row["title"] for row in listing(api) if "Task" in row.get("tags", "")]
    for title in done:
        remove(api, title)
    save(api, "Done this year", ", ".join(done), ["Note"])
    read(api, "Done this year")

    # Mark the quick recipes.
    for row in listing(api):
        if int(row.get("minutes", 60)) < 60:
            tags = ["Recipe", "Quick"]
            revise(api, read(api, row["title"]), tags)
    listing(api)
