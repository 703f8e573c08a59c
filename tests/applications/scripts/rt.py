"""Request Tracker: tickets, queues, users and groups, through its REST2 API. All is scripted."""

from tests.applications.rt import API, RT, person

APPLICATION = RT
TICKET_FIELDS = "Subject,Status,Queue,Owner,Priority"
FIELDS = {"queues/all": "Name,Description", "users": "Name,RealName,EmailAddress,City", "groups": "Name,Description"}


def search(api, query, **more):
    found = api.get(f"{API}/tickets", params={"query": query, "fields": TICKET_FIELDS} | more)
    return [row["id"] for row in found["items"]]


def listing(api, table, **more):
    found = api.get(f"{API}/{table}", params={"fields": FIELDS[table]} | more)
    return {row["Name"]: row["id"] for row in found["items"]}


def show(api, kind, key, status=None):
    return api.get(f"{API}/{kind}/{key}", status=status)


def create(api, kind, status=None, **values):
    return api.post(f"{API}/{kind}", values, status=status).get("id")


def update(api, kind, key, status=None, **values):
    api.put(f"{API}/{kind}/{key}", values, status=status)


def delete(api, kind, key, status=None):
    api.delete(f"{API}/{kind}/{key}", status=status)


def report(api, queue, subject, requestor, text, status=None, **more):
    ticket = {"Queue": queue, "Subject": subject, "Requestor": f"{requestor}@orchard.example", "Content": text}
    return create(api, "ticket", status, **ticket, **more)


def write(api, ticket, action, text):
    api.post(f"{API}/ticket/{ticket}/{action}", {"Content": text, "ContentType": "text/plain"})


def history(api, ticket):
    api.get(f"{API}/ticket/{ticket}/history", params={"fields": "Type,Field,OldValue,NewValue"})


def join(api, group, *users):
    api.put(f"{API}/group/{group}/members", users)


def members(api, group):
    api.get(f"{API}/group/{group}/members")


def capture(api):
    listing(api, "queues/all")
    listing(api, "users")
    groups = listing(api, "groups")
    search(api, "id > 0")
    search(api, "Status = 'open'")
    search(api, "Queue = 'Orders'", orderby="Priority", order="DESC")
    search(api, "Queue = 'Repairs' AND Status = 'open'")
    search(api, "Owner = 'mara'")
    search(api, "Subject LIKE 'invoice'")
    for page in (1, 2):
        search(api, "id > 0", orderby="Subject", order="ASC", per_page=5, page=page)
    for ticket in (1, 3, 4, 6, 9):
        show(api, "ticket", ticket)
    history(api, 3)
    show(api, "ticket", 60, 404)
    show(api, "queue", 3)
    show(api, "queue", 5)
    mara, tom = (show(api, "user", name)["id"] for name in ("mara", "tom"))
    show(api, "group", groups["Office"])

    create(api, "ticket", 400, Subject="Ladder is missing a rung")
    ladder = report(api, "Repairs", "Ladder is missing a rung", "ines", "The third from the top.", Priority=60)
    show(api, "ticket", ladder)
    labels = report(api, "Orders", "Labels came off", "priya", "On the juice bottles.", Owner="mara")
    update(api, "ticket", ladder, Owner="owen", Status="open")
    write(api, ladder, "comment", "I have the wood for it.")
    show(api, "ticket", ladder)
    history(api, ladder)
    write(api, 2, "correspond", "Sorry, a new crate is on its way.")
    write(api, labels, "correspond", "Which batch was it?")
    write(api, 8, "comment", "The refund goes out on Friday.")
    show(api, "ticket", 2)
    history(api, 2)
    update(api, "ticket", 1, Status="closed")
    update(api, "ticket", 1, Status="resolved")
    update(api, "ticket", 6, Subject="North gate hinge is loose", Priority=50)
    show(api, "ticket", 1)
    delete(api, "ticket", 16)
    show(api, "ticket", 16)
    search(api, "id > 0")

    create(api, "queue", 400, Name="Billing", Description="Money matters")
    queue = create(api, "queue", Name="Events", Description="Fairs and school trips")
    update(api, "queue", 4, Description="Machines, vans and buildings")
    update(api, "ticket", 12, Queue="Events")
    show(api, "queue", queue)
    listing(api, "queues/all")
    search(api, "Queue = 'Events'")

    for row in (("yuki", "Yuki Mori", "Dunmore"), ("noor", "Noor Aziz", "Ashby")):
        create(api, "user", **person(*row))
    yuki = show(api, "user", "yuki")["id"]
    update(api, "user", "tom", City="Bridgend")
    show(api, "user", "tom")
    listing(api, "users")

    group = create(api, "group", Name="Beekeepers", Description="Those who tend the hives")
    join(api, group, yuki, tom)
    join(api, groups["Office"], mara)
    members(api, group)
    api.delete(f"{API}/group/{group}/member/{tom}")
    members(api, group)
    delete(api, "group", groups["Pickers"])
    listing(api, "groups")


def reads(api):
    for query in ("Status = 'new'", "Status = 'stalled'", "Owner = 'owen'", "Subject LIKE 'crate'", "id > 12"):
        search(api, query)
    search(api, "Subject LIKE 'tractor'")
    search(api, "Queue = 'Billing'", orderby="Priority", order="DESC")
    search(api, "Queue = 'Website'", orderby="Subject", order="ASC")
    search(api, "Queue = 'Orders' AND Status = 'new'")
    search(api, "id > 0", orderby="Subject", order="DESC", per_page=4, page=3)
    search(api, "Status = 'open'", per_page=3, page=2)
    for ticket in (5, 7, 11, 13, 9):
        show(api, "ticket", ticket)
    history(api, 7)
    history(api, 14)
    for kind, key in (("queue", 4), ("queue", 6), ("user", "ines"), ("user", "lars")):
        show(api, kind, key)
    groups = listing(api, "groups")
    show(api, "group", groups["Drivers"])
    members(api, groups["Shop"])


def writes(api):
    create(api, "user", **person("felix", "Felix Roth", "Glenside"))
    felix = show(api, "user", "felix")["id"]
    update(api, "user", "priya", City="Coldwater")
    listing(api, "users")
    group = create(api, "group", Name="Packers", Description="At the sorting table")
    join(api, group, felix)
    members(api, group)
    delete(api, "group", listing(api, "groups")["Shop"])
    listing(api, "groups")
    show(api, "queue", create(api, "queue", Name="Hiring", Description="Work for the season"))
    update(api, "queue", 6, Description="The online shop and the blog")
    listing(api, "queues/all")
    show(api, "ticket", report(api, "Billing", "Receipt is missing", "lars", "For the August order.", Priority=20))
    update(api, "ticket", 11, Owner="tom", Status="open")
    show(api, "ticket", 11)
    update(api, "ticket", 5, Status="resolved")
    write(api, 14, "correspond", "What is the new address?")
    write(api, 14, "comment", "Tell the drivers as well.")
    history(api, 14)
    delete(api, "ticket", 7)
    search(api, "Queue = 'Orders'")
    search(api, "Status = 'open'")


def errors(api):
    for kind, key in (("ticket", 44), ("ticket", 170), ("queue", 31), ("user", "sam"), ("group", 900)):
        show(api, kind, key, 404)
    create(api, "ticket", 400, Subject="Fence is down")
    create(api, "ticket", 400, Subject="Scales are wrong", Priority=30)
    report(api, "Complaints", "Too much packaging", "lars", "Less paper, please.", 403)
    search(api, "id > 14")
    update(api, "ticket", 15, Status="finished")
    update(api, "ticket", 9, Status="closed")
    show(api, "ticket", 9)
    update(api, "ticket", 52, 404, Priority=10)
    delete(api, "ticket", 73, 404)
    create(api, "queue", 400, Name="Repairs", Description="A second one")
    create(api, "queue", Name="Returns", Description="Goods sent back")
    create(api, "queue", 400, Name="Returns", Description="Empty jars")
    update(api, "queue", 28, 404, Description="Gone")
    listing(api, "queues/all")
    create(api, "user", 400, **person("owen", "Owen Hart", "Ashby"))
    update(api, "user", "hana", 404, City="Newport")
    show(api, "user", "owen")
    create(api, "group", 400, Name="Drivers", Description="Vans")
    delete(api, "group", 640, 404)
    listing(api, "groups")


def tasks(api):
    # Answer the most urgent open ticket, and resolve it.
    urgent = search(api, "Status = 'open'", orderby="Priority", order="DESC")[0]
    write(api, urgent, "correspond", "The seal is replaced.")
    update(api, "ticket", urgent, Status="resolved")
    show(api, "ticket", urgent)
    history(api, urgent)

    # Hand one owner's tickets to another.
    for ticket in search(api, "Owner = 'mara'"):
        update(api, "ticket", ticket, Owner="ines")
    search(api, "Owner = 'ines'")

    # Give deliveries a queue of their own.
    create(api, "queue", Name="Transport", Description="Vans and routes")
    for ticket in search(api, "Subject LIKE 'delivery'"):
        update(api, "ticket", ticket, Queue="Transport")
    search(api, "Queue = 'Transport'", orderby="Subject", order="ASC")

    # Take on a driver, and file their first request.
    create(api, "user", **person("greta", "Greta Wolf", "Hayfield"))
    drivers = listing(api, "groups")["Drivers"]
    join(api, drivers, show(api, "user", "greta")["id"])
    members(api, drivers)
    ticket = report(api, "Transport", "A map for the north route", "greta", "The old one is torn.", Owner="tom")
    write(api, ticket, "comment", "There is one in the office.")
    show(api, "ticket", ticket)
    history(api, ticket)
    search(api, "Queue = 'Transport' AND Status = 'new'")
    listing(api, "queues/all")
