from tests.support.mockups import Mockup, Refused, found, route


class ChosenMembers(Mockup):
    """Callers choose members, inner ones too, and counts. Ids come as texts, and a title is unique per writer."""

    def seed(self):
        writers = (("Ann Reed", "York"), ("Bo Stone", "Bath"), ("Cy Larch", "Hull"))
        self.writers = {n: {"id": n, "name": name, "town": town} for n, (name, town) in enumerate(writers, 1)}
        titles = ("Pruning", "Grafting", "Pressing", "Pruning", "Bottling", "Selling", "Storing")
        self.articles = {
            n: {"id": n, "title": title, "words": 100 * n + 7, "status": ("draft", "live")[n % 2], "writer": n % 3 + 1}
            for n, title in enumerate(titles, 1)
        }
        self.articles[4]["writer"], self.last = 3, len(titles)

    def shown(self, article):
        row = {}
        for member, _, inner in (
            field.partition(".") for field in self.query.get("fields", ",".join(article)).split(",")
        ):
            if inner:
                row.setdefault(member, {})[inner] = self.writers[article[member]][inner]
            else:
                row[member] = article[member]
        return row

    @route("GET /items/writers")
    def list_writers(self):
        return {"data": list(self.writers.values())}

    @route("GET /items/articles")
    def list_articles(self):
        status = self.query.get("filter[status][_eq]")
        rows = [row for row in self.articles.values() if status in (None, row["status"])]
        counts = (
            {"meta": {"total_count": len(self.articles), "filter_count": len(rows)}} if "meta" in self.query else {}
        )
        return counts | {"data": list(map(self.shown, rows))}

    @route("GET /items/articles/{id}")
    def show(self, key):
        return {"data": self.shown(found(self.articles, int(key), "article"))}

    @route("POST /items/articles")
    def create(self):
        sent = self.body | {"writer": int(self.body["writer"]), "words": int(self.body["words"])}
        if any((row["title"], row["writer"]) == (sent["title"], sent["writer"]) for row in self.articles.values()):
            raise Refused(400, {"error": "The title has to be unique"})
        self.last += 1
        self.articles[self.last] = {"id": self.last, "status": "draft"} | sent
        return {"data": self.articles[self.last]}

    @route("POST /items/articles/remove")
    def remove(self):
        for key in self.body["ids"].split(","):
            del self.articles[int(key)]
        return 204, None

    def work(self, title, writer, gone, fields):
        sent = {"title": title, "words": str(len(title) * 31), "writer": str(writer)}
        self("POST", "/items/articles", sent)
        self("POST", "/items/articles", sent)
        self("POST", "/items/articles/remove", {"ids": gone})
        self("GET", "/items/articles")
        for status in ("live", "draft"):
            self("GET", f"/items/articles?fields={fields}&filter[status][_eq]={status}&meta=*")
        self("GET", f"/items/articles/2?fields={fields}")

    def capture(self):
        self("GET", "/items/writers")
        self("GET", "/items/articles?meta=*")
        self.work("Weeding", 1, "1,3", "id,title,writer.name")
        self.work("Grafting", 2, "4,7", "id,words,writer.id,writer.town")

    def probe(self):
        self.work("Bottling", 1, "6,7,1", "id,status,writer.town,writer.name")
