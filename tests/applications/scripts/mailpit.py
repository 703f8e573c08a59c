"""Mailpit: messages, their tags, and search. All is scripted."""

from tests.applications.mailpit import Mailpit, person

APPLICATION = Mailpit
CLOCKS, COUNTERS = ("Created",), ()
V1 = "/api/v1"


def ids(answer):
    return {message["Subject"]: message["ID"] for message in answer["messages"]}


def inbox(api, **query):
    """A page of messages, as ids by subject."""
    return ids(api.get(f"{V1}/messages", params=query))


def search(api, words, **query):
    return ids(api.get(f"{V1}/search", params={"query": words} | query))


def show(api, key, status=None):
    """This marks the message as read."""
    return api.get(f"{V1}/message/{key}", status=status)


def tags(api):
    return api.get(f"{V1}/tags")


def send(api, sender, recipients, subject, text, *names):
    message = {"From": person(sender), "To": list(map(person, recipients)), "Subject": subject, "Text": text}
    return api.post(f"{V1}/send", message | {"Tags": names})["ID"]


def mark(api, keys, read, status=None):
    api.put(f"{V1}/messages", {"IDs": keys, "Read": read}, status=status)


def tag(api, keys, names, status=None):
    api.put(f"{V1}/tags", {"IDs": keys, "Tags": names}, status=status)


def delete(api, *keys):
    api.delete(f"{V1}/messages", {"IDs": keys})


def rename_tag(api, old, new, status=None):
    api.put(f"{V1}/tags/{old}", {"Name": new}, status=status)


def delete_tag(api, name, status=None):
    api.delete(f"{V1}/tags/{name}", status=status)


def casual(api):
    mail = inbox(api)
    tags(api)
    inbox(api, start=5, limit=5)
    for words in ("invoice", "tag:team", "from:jonas", "subject:order"):
        search(api, words)
    search(api, "is:unread", start=2, limit=4)
    show(api, mail["Lunch on Friday?"])
    show(api, mail["Holiday plans"])
    inbox(api)
    sent = send(api, "jonas", ["mara"], "Budget for the offsite", "Can we spend 800 euros?", "team")
    inbox(api)
    show(api, sent)
    mark(api, [mail["Invoice for May"]], True)
    inbox(api)
    tag(api, [mail["Holiday plans"]], ["travel"])
    inbox(api)
    rename_tag(api, "billing", "invoices")
    tags(api)
    delete_tag(api, "security")
    tags(api)
    delete(api, mail["Your order is delayed"])
    inbox(api)


def reads(api):
    mail = inbox(api, limit=8) | inbox(api, start=8, limit=8)
    inbox(api, start=3, limit=2)
    tags(api)
    for words in (
        *("parcel", "euros", "lucia", "diseño", "total april", "submarine", "tag:billing", "tag:urgent"),
        *("from:shop@example.com", "from:mara", "subject:invoice", "tag:team is:unread", "from:shop is:read"),
    ):
        search(api, words)
    search(api, "is:read", start=1, limit=2)
    search(api, "from:shop", limit=3)
    for subject in ("Invoice for March", "Train tickets", "Disk almost full"):
        show(api, mail[subject])
    search(api, "is:unread", limit=6)
    inbox(api)


def writes(api):
    mail = inbox(api)
    mark(api, [mail["Notes from the retro"], mail["Train tickets"]], True)
    inbox(api, limit=7)
    rename_tag(api, "orders", "purchases")
    tags(api)
    search(api, "tag:purchases")
    tag(api, [mail["Lunch on Friday?"], mail["Holiday plans"]], ["social", "food"])
    search(api, "tag:food")
    show(api, mail["Lunch on Friday?"])
    delete(api, mail["Invoice for March"], mail["Reset your password"])
    search(api, "from:shop")
    mark(api, [mail["Revisión del diseño"]], False)
    search(api, "tag:team is:unread")
    delete_tag(api, "urgent")
    show(api, mail["Invoice for April"])
    tags(api)
    sent = send(api, "lucia", ["jonas", "mara"], "Cake in the kitchen", "Come before three.", "office")
    tags(api)
    inbox(api, limit=2)
    show(api, sent)
    tag(api, [sent], ["food"])
    search(api, "tag:food")
    delete(api, sent)
    show(api, sent, 404)
    inbox(api)


def errors(api):
    mail = inbox(api)
    delete_tag(api, "archive", 400)
    show(api, "1zzzzzzzzzzzzzzzzzzzzz", 404)
    rename_tag(api, "travel", "team", 400)
    rename_tag(api, "receipts", "paid", 400)
    rename_tag(api, "urgent", "", 400)
    tags(api)
    for recipients in ([{"Email": "jonas-at-example", "Name": ""}], []):
        message = {"From": person("mara"), "To": recipients, "Subject": "Hello", "Text": "Testing.", "Tags": []}
        api.post(f"{V1}/send", message, status=400)
    inbox(api, limit=3)
    api.get(f"{V1}/search?query=", status=400)
    search(api, "tag:archive")
    inbox(api, start=30, limit=5)
    mark(api, [mail["Train tickets"]], "true", 400)
    tag(api, [mail["Train tickets"]], "trips", 400)
    search(api, "subject:train")
    mark(api, ["2yyyyyyyyyyyyyyyyyyyyy"], False)
    delete(api, mail["Disk almost full"])
    delete(api, mail["Disk almost full"])
    show(api, mail["Disk almost full"], 404)
    delete_tag(api, "orders")
    delete_tag(api, "orders", 400)
    rename_tag(api, "orders", "parcels", 400)
    tags(api)
    inbox(api)


def tasks(api):
    # Read the mail about a password, and throw it away.
    (key,) = search(api, "subject:password is:unread").values()
    show(api, key)
    delete(api, key)
    search(api, "tag:security")

    # Handle all that is urgent.
    for key in search(api, "tag:urgent is:unread").values():
        tag(api, [key], [name for name in show(api, key)["Tags"] if name != "urgent"] + ["handled"])
    tags(api)
    search(api, "tag:handled")

    # Keep only the newest invoice, as read, under a better tag.
    newest, *older = search(api, "subject:invoice").values()
    delete(api, *older)
    mark(api, [newest], True)
    rename_tag(api, "billing", "accounts")
    search(api, "tag:accounts")
    inbox(api, limit=6)

    # Answer an invitation, and file both messages together.
    (key,) = search(api, "noodle").values()
    answer = send(api, "mara", ["jonas"], f"Re: {show(api, key)['Subject']}", "See you there.")
    tag(api, [key, answer], ["lunch"])
    show(api, answer)
    search(api, "tag:lunch")
    tags(api)


def all_rows(api):
    """A message's source stands in for the message, since reading that does not mark it as read."""
    messages = {}
    while page := api.get(f"{V1}/messages?start={len(messages)}&limit=200")["messages"]:
        if page[0]["ID"] in messages:
            break
        messages |= {row["ID"]: row | {"Source": api.get(f"{V1}/message/{row['ID']}/raw")} for row in page}
    return {"messages": messages, "tags": {name: {"Name": name} for name in tags(api)}}
