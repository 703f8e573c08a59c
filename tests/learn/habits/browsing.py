from tests.support.mockups import Mockup, found, route


class Browsing(Mockup):
    """A web page chooses its columns, asks for totals apart, polls, saves its layout, and never opens a deleted row."""

    def seed(self):
        titles = ("Mend the gate", "Order twine", "Paint the barn", "Net the cherries", "Oil the press", "Count crates")
        self.jobs = {n: {"id": n, "title": t, "hours": n * 2, "done": n % 3 == 0} for n, t in enumerate(titles, 1)}
        self.layout, self.last = {"columns": ["title"], "dense": False}, len(titles)

    def matching(self):
        words = self.query.get("search", "").lower()
        return [job for job in self.jobs.values() if words in job["title"].lower()]

    @route("GET /api/jobs")
    def list_jobs(self):
        members = ["id", *self.query["fields"].split(",")]
        return {"data": [{member: job[member] for member in members} for job in self.matching()]}

    @route("GET /api/jobs/count")
    def count(self):
        return {"matching": len(self.matching()), "total": len(self.jobs)}

    @route("POST /api/jobs")
    def create(self):
        self.last += 1
        self.jobs[self.last] = {"id": self.last, "done": False} | self.body
        return 201, {"id": self.last, "data": self.body}

    @route("POST /api/jobs/{id}/discard")
    def discard(self, key):
        del self.jobs[found(self.jobs, int(key), "job")["id"]]
        return 204, None

    @route("GET /api/alerts")
    def poll(self):
        return {"alerts": [], "checked_at": self.stamp}

    @route("GET /api/me/layout")
    def show_layout(self):
        return self.layout

    @route("PUT /api/me/layout")
    def save_layout(self):
        self.layout = self.body
        return 204, None

    def visit(self, fields, search=""):
        self("PUT", "/api/me/layout", {"columns": fields.split(","), "dense": bool(search)})
        self("GET", "/api/me/layout")
        self("GET", f"/api/jobs?fields={fields}" + f"&search={search}" * bool(search))
        self("GET", "/api/jobs/count" + f"?search={search}" * bool(search))
        self("GET", "/api/alerts")

    def work(self, old, title, search):
        self.visit("title,done", search)
        self("POST", "/api/jobs", {"title": title, "hours": len(title)})
        self.visit("title,hours,done")
        self("POST", f"/api/jobs/{old}/discard")
        self.visit("title,hours,done")

    def capture(self):
        self.visit("title,hours,done")
        self.visit("hours")
        self.work(2, "Sweep the yard", "the")
        self("GET", "/api/jobs?fields=title")
        self.entries[-1]["response"] |= {"status": 0, "content": {"size": 0, "mimeType": ""}}
        self.work(5, "Label jars", "crate")

    def probe(self):
        self.work(1, "Stack the logs", "barn")
        self.visit("done,hours", "o")
