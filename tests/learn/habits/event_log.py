from tests.support.mockups import Mockup, found, route


class EventLog(Mockup):
    """A room's topic is the latest event about it, a client numbers its own requests, and members come and go."""

    def seed(self):
        self.rooms = {}
        for name, guest in (("Orchard", "bo"), ("Cellar", "cy"), ("Market", "bo"), ("Depot", "di")):
            room = self.open(name)
            self.log(room, "topic", {"topic": f"All about the {name.lower()}"})
            self.log(room, "rules", {"rule": f"No boots in the {name.lower()}"})
            self.log(room, "message", {"body": f"Welcome to the {name.lower()}"})
            self.enter(room, guest, "join")

    def open(self, name):
        key = f"!{self.token(12)}"
        room = self.rooms[key] = {"id": key, "name": name, "events": [], "members": {}, "requests": {}}
        self.enter(room, "ann", "join")
        return room

    def log(self, room, kind, content):
        event = {"event_id": f"${self.token(20)}", "type": kind, "sender": "ann", "content": content}
        room["events"].append(event | {"room_id": room["id"], "sent_at": self.stamp})
        return {"event_id": event["event_id"]}

    def enter(self, room, user, membership):
        room["members"][user] = {"user_id": user, "membership": membership}

    @route("GET /api/rooms")
    def list_rooms(self):
        return {"rooms": [{"room_id": key, "name": room["name"]} for key, room in self.rooms.items()]}

    @route("POST /api/rooms")
    def create(self):
        return {"room_id": self.open(self.body["name"])["id"]}

    @route("GET /api/rooms/{room}/events")
    def events(self, room):
        return {"chunk": found(self.rooms, room, "room")["events"][::-1]}

    @route("PUT /api/rooms/{room}/send/{request}")
    def send(self, key, request):
        room = found(self.rooms, key, "room")
        if request not in room["requests"]:
            room["requests"][request] = self.log(room, "message", self.body)
        return room["requests"][request]

    @route("PUT /api/rooms/{room}/state/{type}")
    def set_state(self, room, kind):
        return self.log(found(self.rooms, room, "room"), kind, self.body)

    @route("GET /api/rooms/{room}/state/{type}")
    def state(self, room, kind):
        latest = {event["type"]: event["content"] for event in found(self.rooms, room, "room")["events"]}
        return found(latest, kind, "state")

    @route("GET /api/rooms/{room}/members")
    def members(self, room):
        return {"members": list(found(self.rooms, room, "room")["members"].values())}

    @route("POST /api/rooms/{room}/invite")
    def invite(self, room):
        self.enter(found(self.rooms, room, "room"), self.body["user_id"], "invite")
        return {}

    @route("POST /api/rooms/{room}/kick")
    def kick(self, room):
        self.enter(found(self.rooms, room, "room"), self.body["user_id"], "leave")
        return {}

    def look(self, room):
        for view in ("events", "state/topic", "state/rules", "members"):
            self("GET", f"/api/rooms/{room}/{view}")

    def talk(self, room, request, words, guest, gone):
        self("PUT", f"/api/rooms/{room}/send/{request}", {"body": words})
        self("PUT", f"/api/rooms/{room}/state/topic", {"topic": f"{words}, and more"})
        self("PUT", f"/api/rooms/{room}/state/rules", {"rule": f"Ask {guest} first"})
        self("POST", f"/api/rooms/{room}/invite", {"user_id": guest})
        self("POST", f"/api/rooms/{room}/kick", {"user_id": gone})
        self.look(room)

    def capture(self):
        rooms = [room["room_id"] for room in self("GET", "/api/rooms")["rooms"]]
        for room in rooms:
            self("GET", f"/api/rooms/{room}/events")
            self("GET", f"/api/rooms/{room}/members")
        self("GET", f"/api/rooms/{rooms[0]}/state/topic")
        self("GET", f"/api/rooms/{rooms[1]}/state/rules")
        self.talk(rooms[0], "m1767225601001.0", "Pears are in", "ed", "bo")
        self.talk(rooms[1], "m1767225609442.1", "Cider is ready", "flo", "cy")
        self("GET", "/api/rooms/!nowhere00000/events")

    def probe(self):
        rooms = [room["room_id"] for room in self("GET", "/api/rooms")["rooms"]]
        self.look(rooms[2])
        self.talk(rooms[3], "m1767229977003.7", "Vans leave at six", "gus", "di")
        self.talk(rooms[3], "m1767229981250.8", "Make that seven", "di", "gus")
