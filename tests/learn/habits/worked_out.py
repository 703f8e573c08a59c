from datetime import timedelta

from tests.support.mockups import Mockup, found, route


class WorkedOut(Mockup):
    """Rounded products, a text joined from related rows, and times that follow from now."""

    def seed(self):
        people = (("Ann", "Reed"), ("Bo", "Stone"), ("Cy", "Larch"), ("Di", "Finch"))
        self.people = {n: {"id": n, "first": a, "last": b} for n, (a, b) in enumerate(people, 1)}
        self.loans = {}
        for price, days, person in ((3.35, 3, 1), (12.49, 7, 2), (0.99, 14, 3), (7.77, 2, 1), (5.15, 9, 4)):
            self.lend({"item": f"Ladder {days}", "price": price, "days": days, "person_id": person})

    def lend(self, sent):
        due = (self.now + timedelta(days=14)).strftime("%Y-%m-%d")
        starts = max(sent.get("starts_at", ""), self.stamp)
        key = len(self.loans) + 1
        self.loans[key] = {"id": key} | sent | {"starts_at": starts, "due_on": due}
        return key

    def shown(self, key):
        loan = found(self.loans, int(key), "loan")
        person, total = self.people[loan["person_id"]], round(loan["price"] * loan["days"], 2)
        summary = f"{loan['item']} for {person['first']} {person['last']}"
        return loan | {"total": total, "tax": round(total * 0.19, 2), "summary": summary}

    @route("GET /people")
    def list_people(self):
        return list(self.people.values())

    @route("GET /loans")
    def list_loans(self):
        return list(map(self.shown, self.loans))

    @route("GET /loans/{id}")
    def show(self, key):
        return self.shown(key)

    @route("POST /loans")
    def create(self):
        return 201, self.shown(self.lend(self.body))

    @route("PATCH /loans/{id}")
    def change(self, key):
        found(self.loans, int(key), "loan").update(self.body)
        return self.shown(key)

    def work(self, old, item, price, starts):
        self("POST", "/loans", {"item": item, "price": price, "days": len(item), "person_id": old, "starts_at": starts})
        self("PATCH", f"/loans/{old}", {"price": round(price + 1.11, 2), "person_id": 5 - old})
        self("GET", f"/loans/{old}")
        self("GET", "/loans")

    def capture(self):
        self("GET", "/people")
        self("GET", "/loans")
        self.work(1, "Press", 4.45, "2020-01-01T00:00:00Z")
        self.work(2, "Long saw", 9.05, "2031-05-01T08:00:00Z")
        self.work(4, "Barrow", 2.65, "2019-07-01T00:00:00Z")

    def probe(self):
        self.work(3, "Hedge shears", 6.85, "2021-03-01T00:00:00Z")
        self.work(1, "Rake", 1.95, "2033-01-01T00:00:00Z")
