import hashlib

from tests.support.mockups import Mockup, found, route

WRITERS = {1: {"id": 1, "name": "Mara Lind"}, 2: {"id": 2, "name": "Owen Price"}, 3: {"id": 3, "name": "Ines Duarte"}}
SEEDED = {
    "/jam/": ["Add cinnamon", "Too sweet", "Which pan?"],
    "/bees/": ["Do they sting?", "Sell the honey"],
    "/frost/": ["Fleece saved ours", "We lost half"],
}


class HiddenGroups(Mockup):
    """Comments belong to a page that only requests name. One lists its one writer, and a signed link removes it."""

    def seed(self):
        self.comments, self.pages, self.last = {}, {}, 20
        for page, texts in SEEDED.items():
            for text in texts:
                self.add(page, text, 1 + len(text) % 3)

    def add(self, page, text, writer):
        self.last += 1
        key = str(self.last)
        self.comments[key], self.pages[key] = {"id": self.last, "text": text, "writer": WRITERS[writer]}, page
        return self.comments[key]

    @route("GET /writers")
    def list_writers(self):
        return list(WRITERS.values())

    @route("GET /comments")
    def list_comments(self):
        return [comment for key, comment in self.comments.items() if self.pages[key] == self.query["uri"]]

    @route("POST /comments")
    def create(self):
        return 201, self.add(self.query["uri"], self.body["text"], self.body["writer_id"])

    @route("GET /comments/{id}/writer")
    def list_writer(self, key):
        return {"results": [found(self.comments, key, "comment")["writer"]], "total": 1}

    @route("POST /comments/{id}/delete/{token}")
    def remove(self, key, _):
        del self.comments[key]
        return {"message": "Removed"}

    def work(self, page, text, writer, old):
        made = self("POST", f"/comments?uri={page}", {"text": text, "writer_id": writer})
        self("GET", f"/comments/{made['id']}/writer")
        self("GET", f"/comments/{old}/writer")
        self("POST", f"/comments/{old}/delete/MjE.azSiAg.{hashlib.sha256(text.encode()).hexdigest()[:27]}")
        self.read()

    def read(self):
        for page in SEEDED:
            self("GET", f"/comments?uri={page}")

    def capture(self):
        self("GET", "/writers")
        self.read()
        self.work("/jam/", "Try it with ginger", 2, 21)
        self.work("/bees/", "Ours swarmed in May", 3, 26)

    def probe(self):
        self.work("/frost/", "Candles kept ours alive", 1, 24)
