from tests.support.mockups import Mockup, found, route

PEOPLE = (("Ana", 1), ("Bo", 3), ("Cy", 2), ("Di", 1), ("Ed", 2), ("Flo", 3))


class LinkRows(Mockup):
    """People are kept under small ids as text, beside a level that looks like one. A team's roster names them."""

    def seed(self):
        self.people = {str(key): {"name": name, "level": level} for key, (name, level) in enumerate(PEOPLE, 1)}
        self.teams = {"1": "Chess", "2": "Rowing", "3": "Choir", "4": "Darts"}
        self.roles = dict.fromkeys(("11", "22", "34", "46"), "lead") | dict.fromkeys(("12", "25", "31"), "member")
        self.last = len(PEOPLE)

    @route("GET /people")
    def list_people(self):
        return self.people

    @route("POST /people")
    def add_person(self):
        self.last += 1
        self.people[str(self.last)] = self.body
        return 201, {"id": str(self.last)}

    @route("GET /people/{id}")
    def show_person(self, key):
        return found(self.people, key, "person")

    @route("DELETE /people/{id}")
    def remove_person(self, key):
        del self.people[key]
        self.roles = {pair: role for pair, role in self.roles.items() if pair[1] != key}
        return 204, None

    @route("GET /teams")
    def list_teams(self):
        return [{"id": key, "name": name, "size": len(self.roster(key))} for key, name in self.teams.items()]

    @route("GET /teams/{team}/roster")
    def roster(self, team):
        return [{"person": pair[1], "role": role} for pair, role in self.roles.items() if pair[0] == team]

    @route("PUT /teams/{team}/roster/{person}")
    def join(self, team, person):
        self.roles[team + person] = self.body["role"]
        return {"person": person, "role": self.body["role"]}

    def look(self):
        self("GET", "/people")
        self("GET", "/teams")
        for team in self.teams:
            self("GET", f"/teams/{team}/roster")

    def work(self, name, team, leaver):
        key = self("POST", "/people", {"name": name, "level": len(name) - 1})["id"]
        self("GET", f"/people/{key}")
        self("GET", f"/people/{leaver}")
        for role in ("member", "lead"):
            self("PUT", f"/teams/{team}/roster/{key}", {"role": role})
            self("GET", f"/teams/{team}/roster")
        self("DELETE", f"/people/{leaver}")
        self("GET", f"/people/{leaver}")
        self.look()

    def capture(self):
        self.look()
        self.work("Gus", "1", "5")
        self.work("Hana", "3", "4")

    def probe(self):
        self.work("Ivo", "4", "1")
