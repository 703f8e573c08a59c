"""Strapi: entries, their relations, drafts and publishing. The capture clicks through its admin UI."""

import re

from tests.applications.strapi import ACCOUNT, TYPES, Strapi, documents, uid
from tests.applications.visitor import Visitor

APPLICATION = Strapi


class Admin(Visitor):
    def list(self, kind):
        self.click(self.page.get_by_role("navigation", name="Content Manager").get_by_role("link", name=kind))

    def exact(self, role, name):
        self.choose(role, re.compile(f"^{name}$", re.IGNORECASE))

    def open(self, name):
        self.click(self.page.get_by_role("gridcell", name=name, exact=True))

    def sort(self, column):
        self.click(self.page.get_by_role("row").first.get_by_text(column, exact=True))

    def search(self, text):
        box = self.page.get_by_role("main").get_by_role("searchbox")
        if not box.count():
            self.exact("button", "Search")
        box.fill(text)
        self.key("Enter")

    def clear_search(self):
        self.exact("button", "Clear")
        self.click(self.page.get_by_role("heading", level=1))

    def pick(self, box, option):
        self.choose("combobox", box)
        self.exact("option", option)

    def filter(self, field, test, value):
        self.press("Filters")
        self.pick("Select field", field)
        self.pick("Select filter", test)
        if field == "season":
            self.pick(field, value)
        else:
            self.fill(field, value)
        self.press("Add filter")

    def clear_filter(self, field):
        self.click(self.page.get_by_role("button", name=re.compile(f"^{field} ")).last)

    def save(self, **values):
        for name, value in values.items():
            (self.pick if name in ("category", "writer", "season") else self.fill)(name, str(value))
        self.exact("button", "Save")

    def create(self, kind, **values):
        self.list(kind)
        self.choose("link", "Create new entry")
        self.save(**values)

    def command(self, menu, item):
        self.press(menu)
        self.choose("menuitem", item)

    def delete(self):
        self.command("More actions", "Delete entry")
        self.press("Confirm")


def browse(page, url):
    admin = Admin(page, url)
    admin.go("/admin")
    page.fill("[name=email]", ACCOUNT["email"])
    page.fill("[name=password]", ACCOUNT["password"])
    admin.key("Enter")
    admin.press("Close guided tour")
    admin.press("Confirm")
    admin.choose("link", "Content Manager")
    for part in (_look_around, _browse_products, _browse_names, _browse_articles):
        part(admin)


def _look_around(admin):
    admin.choose("link", "Next page")
    admin.search("pears")
    admin.open("Grafting pears")
    admin.list("Writer")
    admin.sort("town")
    admin.open("Owen Price")
    admin.list("Category")
    admin.list("Product")
    admin.choose("link", "Next page")
    admin.sort("price")
    admin.sort("price")
    admin.search("jam")
    admin.clear_search()
    for condition in (("season", "is", "autumn"), ("stock", "is lower than", "20")):
        admin.filter(*condition)
        admin.clear_filter(condition[0])


def _browse_products(admin):
    admin.create("Product", name="Fig chutney", price=5.25, stock=15, season="autumn")
    admin.create("Product", name="Plum jam", price=6.75, stock=40, season="summer")
    admin.save(name="Damson jam")
    admin.save(stock=38)
    admin.list("Product")
    admin.open("Cherry jam")
    admin.save(price=5.75, stock=25)
    admin.list("Product")
    admin.open("Berry vinegar")
    link = admin.page.url
    admin.delete()
    admin.page.goto(link)
    admin.rest()


def _browse_names(admin):
    admin.create("Writer", name="Yuki Mori", email="yuki@orchard.example", town="Dunmore")
    admin.list("Writer")
    admin.open("Tom Hale")
    admin.save(town="Bridgend")
    admin.list("Writer")
    admin.open("Lars Berg")
    admin.delete()
    admin.create("Category", name="Tools", description="What we work with")
    admin.list("Category")
    admin.open("Events")
    admin.save(name="News")
    admin.save(name="Open days")
    admin.list("Category")


def _browse_articles(admin):
    admin.create("Article", title="Choosing a saw", summary="Curved", minutes=5, category="Tools", writer="Yuki Mori")
    admin.exact("button", "Publish")
    admin.create("Article", title="Hedgehogs", summary="Leave the leaves", minutes=2, category="Wildlife")
    admin.list("Article")
    admin.open("Baked pears")
    admin.save(minutes=6, writer="Mara Lind")
    admin.exact("button", "Publish")
    admin.list("Article")
    admin.open("Apple crumble")
    admin.save(summary="Best with cream")
    for title in ("A late frost", "Harvest fair"):
        admin.list("Article")
        admin.open(title)
        admin.command("More document actions", "Unpublish")
    admin.list("Article")
    admin.open("Blossom walk")
    admin.delete()
    admin.choose("link", "Next page")


class Entries:
    """Calls about one content type, in the form that the admin UI gives them. Entries are known by their names."""

    def __init__(self, api, kind):
        self.api, self.path, self.relations = api, documents(kind), f"/content-manager/relations/{uid(kind)}"
        self.members = TYPES[kind][1]
        self.label = next(iter(self.members))
        self.known = {}

    def _note(self, row):
        if row:
            self.known[row[self.label]] = row
        return row

    def _address(self, name):
        return f"{self.path}/{self.known[name]['documentId']}"

    def _form(self, name, values):
        row = self.known[name]
        form = {key: {"connect": [], "disconnect": []} if key in TYPES else row[key] for key in self.members}
        return form | values | {"documentId": row["documentId"]}

    def list(self, page=1, sort=None, search=None, where=None):
        query = f"page={page}&pageSize=10&sort={sort or f'{self.label}:ASC'}" + (f"&_q={search}" if search else "")
        query += "&filters[$and][0][{}][{}]={}".format(*where) if where else ""
        return [self._note(row)[self.label] for row in self.api.get(f"{self.path}?{query}")["results"]]

    def get(self, name, status=None):
        self.api.get(self._address(name), status=status)

    def related(self, name, member):
        return self.api.get(f"{self.relations}/{self.known[name]['documentId']}/{member}?pageSize=5&page=1")["results"]

    def choices(self, name, member):
        self.api.get(f"{self.relations}/{member}?id={self.known[name]['documentId']}&pageSize=10&_q=&page=1")

    def connect(self, name, replaced=None):
        link = {"connect": [reference(self.known[name]) | {"isTemporary": True}]}
        return link | ({"disconnect": [reference(replaced) | {"locale": None}]} if replaced else {})

    def create(self, *values, status=None):
        self._note(self.api.post(self.path, dict(zip(self.members, values, strict=False)), status=status)["data"])

    def save(self, name, /, status=None, **values):
        self._note(self.api.put(self._address(name), self._form(name, values), status=status)["data"])

    def publish(self, name, status=None):
        self.api.post(f"{self._address(name)}/actions/publish", self._form(name, {}), status=status)

    def unpublish(self, name, status=None):
        self.api.post(f"{self._address(name)}/actions/unpublish", {"discardDraft": False}, status=status)

    def delete(self, name, status=None):
        self.api.delete(f"{self._address(name)}?locale=*", status=status)


def reference(row):
    return {"id": row["id"], "documentId": row["documentId"]}


def collections(api):
    return [Entries(api, kind) for kind in ("article", "category", "product", "writer")]


def reads(api):
    articles, categories, products, writers = collections(api)
    products.list(sort="stock:DESC")
    products.list(2, "name:DESC")
    products.list(search="juice")
    products.list(search="mango")
    products.list(where=("season", "$eq", "spring"))
    products.list(sort="price:ASC", where=("stock", "$lt", 40))
    for name in ("Dry cider", "Walnut oil", "Pear juice"):
        products.get(name)
    writers.list(sort="email:DESC")
    writers.list(search="Newport")
    for name in ("Priya Rao", "Ines Duarte"):
        writers.get(name)
    categories.list(sort="name:DESC")
    for name in ("Growing", "Recipes"):
        categories.get(name)
    articles.list(sort="title:DESC")
    articles.list(search="winter")
    articles.list(2, "title:DESC")
    for title in ("Pressing cider", "Watering young trees"):
        articles.get(title)
        articles.related(title, "writer")
    articles.related("Our first bees", "category")
    articles.choices("The new shop", "category")


def writes(api):
    articles, categories, products, writers = collections(api)
    writers.create("Noor Aziz", "noor@orchard.example", "Glenside")
    writers.list()
    writers.save("Priya Rao", town="Coldwater")
    writers.get("Priya Rao")
    categories.create("Cider", "From press to glass")
    categories.list()
    categories.save("Wildlife", description="Birds, bees and beetles")
    products.create("Sloe gin", 14.5, 6, "autumn")
    products.get("Sloe gin")
    products.list(search="juice")
    products.save("Pear juice", price=4.1, stock=52)
    products.delete("Apple juice")
    products.list()
    articles.create("Perry", "Cider from pears", 7, categories.connect("Cider"), writers.connect("Noor Aziz"))
    articles.related("Perry", "writer")
    articles.list(sort="title:DESC")
    articles.publish("Watering young trees")
    articles.get("Watering young trees")
    articles.save("Pressing cider", minutes=10)
    articles.get("Pressing cider")
    articles.unpublish("Our first bees")
    articles.delete("The new shop")
    articles.list(sort="title:DESC")
    writers.delete("Owen Price")
    writers.list()


def errors(api):
    articles, categories, products, writers = collections(api)
    products.create("Dry cider", 7, 10, "autumn", status=400)
    products.create("Walnut oil", 11.5, 4, "spring", status=400)
    products.list()
    products.save("Pear juice", 400, name="Apple juice")
    products.get("Pear juice")
    products.delete("Blossom honey")
    products.get("Blossom honey", 404)
    products.save("Blossom honey", 404, stock=3)
    products.delete("Blossom honey", 404)
    api.get(f"{products.path}/k3v9q0x7m2c8b5n1z4t6w0ya", status=404)
    categories.create("Recipes", "More from the kitchen", status=400)
    categories.list()
    categories.save("Wildlife", 400, name="Growing")
    categories.create("Weather", "Sun, rain and frost")
    categories.create("Weather", "Rain, mostly", status=400)
    writers.create("Mara Lind", "lind@orchard.example", "Foxhill", status=400)
    writers.list()
    writers.save("Ines Duarte", 400, name="Owen Price")
    writers.delete("Tom Hale")
    writers.get("Tom Hale", 404)
    api.get(f"{articles.path}/p8d2h6r0j4f7s1l5g9u3e2xo", status=404)
    articles.list(search="barn")
    articles.delete("Owls in the barn")
    articles.get("Owls in the barn", 404)
    articles.unpublish("Owls in the barn", 404)


def tasks(api):
    articles, categories, products, writers = collections(api)

    # Restock what is running out, and stop selling the dearest product.
    for name in products.list(where=("stock", "$lt", 10)):
        products.save(name, stock=products.known[name]["stock"] + 50)
    products.delete(products.list(sort="price:DESC")[0])
    products.list(sort="stock:DESC")

    # Take on a writer, and publish their first article.
    writers.create("Greta Wolf", "greta@orchard.example", "Hayfield")
    categories.list(search="Growing")
    articles.create("Mulching", "Keep the roots cool", 3, categories.connect("Growing"), writers.connect("Greta Wolf"))
    articles.publish("Mulching")
    articles.get("Mulching")
    articles.related("Mulching", "category")

    # Hand a draft over to them.
    (title,) = articles.list(search="Grafting")
    (former,) = articles.related(title, "writer")
    articles.save(title, writer=writers.connect("Greta Wolf", former))
    articles.related(title, "writer")

    # Withdraw what is published about winter, and drop the drafts.
    for title in articles.list(search="winter"):
        (articles.delete if articles.known[title]["status"] == "draft" else articles.unpublish)(title)
    articles.list(search="winter")

    # Correct a product's name.
    (name,) = products.list(search="syrup")
    products.save(name, name="Rhubarb cordial")
    products.list(search="cordial")
    products.list(where=("season", "$eq", "spring"))
    articles.list(2)
