"""Feathers: the customers, tickets and replies of a help desk. All is scripted."""

from tests.applications.feathers import Feathers

APPLICATION = Feathers
CLOCKS, COUNTERS = ("createdAt",), ()


def customer(api, name, city, status=None):
    body = {"name": name, "email": f"{name.split()[0].lower()}@mail.example", "city": city}
    return api.post("/customers", body, status=status).get("id")


def ticket(api, subject, priority, owner, status=None):
    return api.post("/tickets", {"subject": subject, "priority": priority, "customerId": owner}, status=status).get(
        "id"
    )


def reply(api, parent, text, status=None):
    return api.post("/replies", {"text": text, "ticketId": parent}, status=status).get("id")


def get(api, *paths, status=None):
    for path in paths:
        api.get(f"/{path}", status=status)


def capture(api):
    get(api, "customers", "tickets", "tickets?$skip=10", "replies", "customers/2", "tickets/1", "tickets/5")
    get(api, "replies?ticketId=1", "replies?ticketId=5", "replies/3", "customers?city=Ashby", "customers?city=Foxhill")
    get(api, "tickets?status=open", "tickets?status=closed", "tickets?customerId=1", "tickets?customerId=4")
    get(api, "tickets?priority[$gte]=4", "tickets?priority[$gte]=3", "tickets?$sort[priority]=-1")
    get(api, "tickets?$sort[subject]=1", "tickets?$limit=5", "tickets?$limit=3&$skip=6", "customers?$sort[name]=1")
    for name, city, subject, priority, text in (
        ("Nadia Karam", "Elmstead", "Lid will not open", 2, "Try warm water"),
        ("Colm Avery", "Newport", "Charged twice", 5, "We are asking the bank"),
    ):
        owner = customer(api, name, city)
        get(api, f"customers/{owner}", "customers")
        made = ticket(api, subject, priority, owner)
        get(api, f"tickets/{made}", f"tickets?customerId={owner}")
        reply(api, made, text)
        get(api, f"replies?ticketId={made}")
    for path, change in (
        ("tickets/1", {"status": "closed"}),
        ("tickets/8", {"status": "waiting", "priority": 3}),
        ("customers/4", {"city": "Foxhill"}),
        ("customers/2", {"name": "Owen Pryce", "email": "pryce@mail.example"}),
        ("replies/3", {"text": "Which kind came?"}),
    ):
        api.patch(f"/{path}", change)
        get(api, path)
    get(api, "tickets?status=open")
    for path in ("replies/2", "replies/8", "tickets/3", "tickets/13", "customers/7"):
        api.delete(f"/{path}")
        get(api, path.partition("/")[0])
    get(api, "tickets/3", "customers/70", status=404)
    customer(api, "Mara Stone", "Newport", 500)
    ticket(api, "Very urgent", 9, 1, 400)
    api.post("/replies", {"ticketId": 4}, status=400)
    get(api, "replies", "tickets?$skip=10")


def casual(api):
    get(api, "customers", "tickets", "tickets?$skip=10", "replies", "customers/2", "tickets/1", "replies?ticketId=1")
    get(api, "replies/3", "customers?city=Ashby", "customers?$sort[name]=1", "tickets?status=open")
    get(api, "tickets?customerId=1", "tickets?priority[$gte]=4", "tickets?$sort[priority]=-1")
    get(api, "tickets?$sort[subject]=1", "tickets?$limit=5")
    owner = customer(api, "Nadia Karam", "Elmstead")
    get(api, "customers")
    made = ticket(api, "Lid will not open", 2, owner)
    get(api, f"tickets/{made}")
    reply(api, made, "Try warm water")
    get(api, "replies")
    for path, change in (
        ("tickets/1", {"status": "closed"}),
        ("customers/4", {"city": "Foxhill"}),
        ("replies/3", {"text": "Which kind came?"}),
    ):
        api.patch(f"/{path}", change)
        get(api, path)
    for path in ("replies/2", "tickets/8", "customers/7"):
        api.delete(f"/{path}")
        get(api, path.partition("/")[0])


def reads(api):
    get(api, "tickets/12", "tickets?status=waiting", "customers/6", "replies?ticketId=10", "tickets?customerId=5")
    get(api, "customers?city=Newport", "tickets?$limit=4&$skip=8", "replies/7", "tickets?priority[$gte]=5")
    get(api, "tickets?$sort[subject]=-1", "customers?$sort[name]=-1", "tickets?status=open&customerId=2", "tickets/7")
    get(api, "tickets?$skip=13", "replies?ticketId=2", "customers/3", "tickets?$sort[priority]=1", "replies/1")
    get(api, "tickets?status=open&priority[$gte]=4", "customers?city=Elmstead", "tickets?$limit=12", "tickets/16")
    get(api, "tickets?status=closed&$sort[subject]=1", "tickets?customerId=7", "customers?city=Ashby&$sort[name]=1")


def writes(api):
    api.patch("/tickets/10", {"priority": 1})
    get(api, "tickets/10", "tickets?priority[$gte]=4")
    get(api, f"replies/{reply(api, 12, 'Please try again')}", "replies?ticketId=12")
    api.delete("/tickets/5")
    get(api, "tickets?customerId=1", "replies")
    get(api, f"customers/{customer(api, 'Edith Marsh', 'Foxhill')}", "customers?city=Foxhill")
    api.patch("/customers/5", {"city": "Ashby"})
    get(api, "customers?city=Ashby")
    get(api, f"tickets/{ticket(api, 'Box was wet', 4, 7)}", "tickets?status=open")
    api.patch("/replies/9", {"text": "The link is mended"})
    api.delete("/replies/1")
    get(api, "replies")
    api.patch("/tickets/2", {"status": "closed"})
    get(api, "tickets?status=closed", "tickets?$skip=10")


def errors(api):
    get(api, "tickets/44", "customers/12", "replies/31", status=404)
    api.patch("/tickets/29", {"status": "closed"}, status=404)
    api.delete("/replies/18", status=404)
    customer(api, "Tom Reed", "Ashby", 500)
    get(api, "customers")
    ticket(api, "Cannot wait", 7, 3, 400)
    ticket(api, "Most pressing", 12, 2, 400)
    api.post("/replies", {"ticketId": 9}, status=400)
    api.post("/customers", {"name": "Jonas Vik", "email": "jonas@mail.example"}, status=400)
    api.patch("/tickets/6", {"priority": 8}, status=400)
    get(api, "tickets/6")
    api.delete("/tickets/11")
    get(api, "tickets/11", status=404)
    api.delete("/tickets/11", status=404)
    api.patch("/tickets/11", {"priority": 2}, status=404)
    get(api, "replies?ticketId=11", "customers?city=Lisbon", "tickets?$skip=40")
    customer(api, "Lars Holt", "Newport", 500)
    get(api, "customers?city=Newport")
    api.delete("/replies/5")
    get(api, "replies/5", status=404)
    api.delete("/customers/20", status=404)


def tasks(api):
    # Answer the most urgent open tickets, and wait for their customers.
    for row in api.get("/tickets?status=open&priority[$gte]=5")["data"]:
        reply(api, row["id"], "We are looking into it")
        api.patch(f"/tickets/{row['id']}", {"status": "waiting"})
        get(api, f"replies?ticketId={row['id']}")
    get(api, "tickets?status=waiting")

    # Take a call from a new customer, and settle it.
    owner = customer(api, "Sigrid Holm", "Elmstead")
    made = ticket(api, "Honey has set", 1, owner)
    reply(api, made, "Warm the jar gently")
    api.patch(f"/tickets/{made}", {"status": "closed"})
    get(api, f"tickets?customerId={owner}", "customers?city=Elmstead")

    # Remove a customer with all their tickets.
    leaving = api.get("/customers?city=Foxhill")["data"][0]["id"]
    for row in api.get(f"/tickets?customerId={leaving}")["data"]:
        get(api, f"replies?ticketId={row['id']}")
        api.delete(f"/tickets/{row['id']}")
    api.delete(f"/customers/{leaving}")
    get(api, "customers", "tickets?status=closed", "tickets?$sort[subject]=1", "replies?ticketId=1")


def all_rows(api):
    tables = {"customers": {}, "tickets": {}, "replies": {}}
    for table, found in tables.items():
        while page := api.get(f"/{table}?$sort[id]=1&$limit=50&$skip={len(found)}")["data"]:
            found.update({str(row["id"]): row for row in page})
    return tables
