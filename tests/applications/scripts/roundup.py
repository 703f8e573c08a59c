"""Roundup's REST API: issues, messages, keywords, users, statuses and priorities."""

from tests.applications.roundup import DATA, Roundup

APPLICATION = Roundup
CLOCKS, COUNTERS = ("creation", "activity"), ()


def read(api, *paths, status=None):
    for path in paths:
        api.get(f"{DATA}/{path}", status=status)


def create(api, kind, **members):
    return api.post(f"{DATA}/{kind}", members)["data"]["id"]


def refuse(api, kind, status, **members):
    api.post(f"{DATA}/{kind}", members, status=status)


def version(api, item):
    """Read an item, for the header that a change to it needs."""
    return {"If-Match": api.get(f"{DATA}/{item}")["data"]["@etag"]}


def edit(api, item, expect=None, /, **members):
    api.put(f"{DATA}/{item}", members, headers=version(api, item), status=expect)


def patch(api, item, operation, **members):
    api.patch(f"{DATA}/{item}", {"@op": operation, **members}, headers=version(api, item))


def retire(api, item):
    api.delete(f"{DATA}/{item}", headers=version(api, item))


def comment(api, issue, text):
    message = create(api, "msg", content=text, author="admin")
    patch(api, issue, "add", messages=message)
    return message


def user(name, realname, organisation):
    address = f"{name}@example.com"
    return {"username": name, "realname": realname, "organisation": organisation, "address": address, "roles": "User"}


OVERVIEW = "issue?@fields=title,status,priority,assignedto,keyword"
PEOPLE = "user?@fields=username,realname,organisation,address"


def capture(api):
    read(api, "issue", OVERVIEW, "status?@verbose=2", "priority?@verbose=2", "keyword?@verbose=2", "user", PEOPLE)
    read(api, "keyword", "msg", "msg?@fields=summary,author", "issue?@verbose=2")
    read(api, *(f"issue/{number}" for number in (1, 2, 4, 7, 11)), "issue/1?@verbose=2", "issue/5?@verbose=2")
    read(api, "msg/1", "msg/2", "user/3", "user/6", "keyword/1", "keyword/4", "status/1", "status/5", "priority/2")
    for query in (
        *("status=unread", "status=in-progress", "status=1,2", "priority=urgent", "priority=wish"),
        *("assignedto=grower", "assignedto=4", "keyword=machinery", "keyword=pests", "title=field", "title=CRATES"),
        *("@sort=title", "@sort=-id", "@sort=priority", "@page_size=5", "@page_size=5&@page_index=2"),
        *("@page_size=5&@page_index=3", "assignedto=packer&status=resolved"),
    ):
        read(api, f"{OVERVIEW}&{query}")
    read(api, "issue?status=deferred", "issue?title=pear&@verbose=2", "issue?@fields=title&@sort=-title&@page_size=4")
    read(api, f"{PEOPLE}&organisation=Depot", f"{PEOPLE}&@sort=username", "keyword?name=ing&@verbose=2")

    for name in ("frost", "bees", "compost"):
        read(api, f"keyword/{create(api, 'keyword', name=name)}")
    read(api, "keyword?@verbose=2")
    for members in (user("keeper", "Bee yard", "Orchard"), user("cashier", "Farm stall", "Shop")):
        read(api, f"user/{create(api, 'user', **members)}")
    read(api, PEOPLE)
    for members in (
        {"title": "Cover the apricots tonight", "priority": "critical", "keyword": ["frost"], "assignedto": "picker"},
        {"title": "Move two hives to the cherries", "priority": "feature", "keyword": ["bees"], "assignedto": "keeper"},
        {"title": "Stall sign has faded", "priority": "wish", "status": "deferred"},
    ):
        read(api, f"issue/{create(api, 'issue', **members)}")
    read(api, OVERVIEW)

    edit(api, "issue/4", status="in-progress", assignedto="clerk")
    read(api, "issue/4")
    edit(api, "issue/15", title="Cover the apricots and peaches", priority="urgent")
    read(api, "issue/15")
    edit(api, "issue/1", status="resolved")
    read(api, "issue/1", f"{OVERVIEW}&status=resolved")
    patch(api, "issue/7", "add", keyword="4")
    read(api, "issue/7")
    patch(api, "issue/1", "remove", keyword="2")
    read(api, "issue/1")
    patch(api, "issue/16", "add", keyword="6")
    patch(api, "issue/16", "remove", keyword="9")
    read(api, "issue/16")
    for issue, text in (("issue/2", "Ladybirds released."), ("issue/15", "The fleece is in the barn.")):
        read(api, f"msg/{comment(api, issue, text)}", issue)
    edit(api, "keyword/10", name="mulch")
    edit(api, "keyword/5", name="webshop")
    read(api, "keyword/5", "keyword?@verbose=2")
    edit(api, "user/8", realname="Hive yard", phone="555-0101")
    edit(api, "user/3", organisation="Fields")
    read(api, "user/3", "user/8", PEOPLE)
    edit(api, "issue/16", assignedto="grower", status="chatting")
    edit(api, "issue/14", status="done-cbb", keyword=["machinery"])
    read(api, "issue/16", "issue/14?@verbose=2", f"{OVERVIEW}&assignedto=grower", f"{OVERVIEW}&keyword=frost")
    read(api, f"msg/{comment(api, 'issue/4', 'Only on phones.')}", "issue/4", "msg")

    for item in ("issue/17", "issue/13", "keyword/10", "keyword/7", "user/9"):
        retire(api, item)
    read(api, OVERVIEW, "issue/17", "keyword?@verbose=2", PEOPLE, "msg?@fields=summary,author")

    read(api, "issue/99", "user/40", status=404)
    read(api, f"{OVERVIEW}&status=open", status=400)
    refuse(api, "keyword", 409, name="pests")
    refuse(api, "issue", 400, title="Mend the fence", priority="high")
    refuse(api, "issue", 400, title="Mend the fence", owner="picker")
    api.put(f"{DATA}/issue/2", {"status": "testing"}, status=412)
    edit(api, "issue/2", 400, status="closed")
    read(api, "issue/2", "issue")


def casual(api):
    read(api, "issue", OVERVIEW, "status?@verbose=2", "priority?@verbose=2", "keyword?@verbose=2", PEOPLE, "msg")
    read(api, "issue/1?@verbose=2", "msg/1", "status/5", "priority/2", "issue?@verbose=2")
    for query in (
        *("status=unread", "priority=urgent", "assignedto=grower", "keyword=machinery", "title=field"),
        *("@sort=title", "@page_size=5&@page_index=2"),
    ):
        read(api, f"{OVERVIEW}&{query}")
    read(api, f"{PEOPLE}&organisation=Depot", f"{PEOPLE}&@sort=username", "keyword?name=ing")

    read(api, f"keyword/{create(api, 'keyword', name='frost')}")
    read(api, f"user/{create(api, 'user', **user('keeper', 'Bee yard', 'Orchard'))}")
    members = {"title": "Cover the apricots", "priority": "critical", "keyword": ["frost"], "assignedto": "picker"}
    read(api, f"issue/{create(api, 'issue', **members)}")
    edit(api, "issue/4", status="in-progress", assignedto="clerk")
    read(api, "issue/4")
    read(api, f"msg/{comment(api, 'issue/2', 'Ladybirds released.')}", "issue/2")
    edit(api, "keyword/5", name="webshop")
    read(api, "keyword/5")
    edit(api, "user/3", organisation="Fields")
    read(api, "user/3")
    for item, listing in (("issue/13", OVERVIEW), ("keyword/7", "keyword"), ("user/5", PEOPLE)):
        retire(api, item)
        read(api, listing)


def reads(api):
    for query in (
        *("status=chatting", "status=3,8", "priority=bug", "assignedto=driver", "keyword=safety", "title=line"),
        *("@sort=-title", "@page_size=4&@page_index=2", "priority=feature&assignedto=packer", "title=banana"),
    ):
        read(api, f"{OVERVIEW}&{query}")
    read(api, "issue?status=testing", "issue?title=the&@verbose=2", "issue?@fields=title&@sort=title&@page_size=6")
    read(api, "issue/3", "issue/10", "issue/12", "issue/8?@verbose=2", "msg/4", "user/5", "keyword/6", "status/8")
    read(api, f"{PEOPLE}&organisation=Orchard", f"{PEOPLE}&@sort=-username", "keyword?name=st&@verbose=2", "priority/4")


def writes(api):
    read(api, f"keyword/{create(api, 'keyword', name='pruning')}")
    read(api, f"user/{create(api, 'user', **user('mechanic', 'Tool shed', 'Depot'))}")
    number = create(api, "issue", title="Sharpen the shears", priority="bug", keyword=["safety"], assignedto="grower")
    read(api, f"issue/{number}")
    edit(api, "issue/11", status="testing", priority="urgent")
    read(api, "issue/11")
    patch(api, "issue/5", "add", keyword="2")
    read(api, "issue/5")
    edit(api, "keyword/3", name="insects")
    read(api, "keyword?@verbose=2")
    edit(api, "user/6", realname="Tree nursery")
    read(api, PEOPLE)
    retire(api, "issue/9")
    read(api, OVERVIEW)
    retire(api, "keyword/8")
    read(api, "keyword")


def errors(api):
    read(api, "issue/15", "issue/250", "user/12", "keyword/30", "msg/77", status=404)
    read(api, f"{OVERVIEW}&status=finished", f"{OVERVIEW}&priority=low", status=400)
    refuse(api, "keyword", 409, name="storage")
    refuse(api, "keyword", 409, name="safety")
    refuse(api, "user", 409, **user("driver", "Second van", "Depot"))
    refuse(api, "issue", 400, title="Paint the shed", priority="someday")
    refuse(api, "issue", 400, title="Paint the shed", priority="wish", assignedto="painter")
    refuse(api, "issue", 400, title="Paint the shed", colour="green")
    api.put(f"{DATA}/issue/6", {"title": "Van needs one tyre"}, status=412)
    api.put(f"{DATA}/keyword/2", {"name": "engines"}, status=412)
    api.delete(f"{DATA}/issue/3", status=412)
    edit(api, "issue/7", 400, status="reopened")
    stale = version(api, "issue/11")
    api.put(f"{DATA}/issue/11", {"title": "Crates for the harvest"}, headers=stale)
    api.put(f"{DATA}/issue/11", {"title": "Boxes for the harvest"}, headers=stale, status=412)
    create(api, "keyword", name="fences")
    refuse(api, "keyword", 409, name="fences")
    read(api, "keyword?@verbose=2", "issue?@verbose=2")


def tasks(api):
    # Give the untouched irrigation issue to someone, and say so on it.
    (found,) = api.get(f"{DATA}/{OVERVIEW}&keyword=irrigation&status=unread")["data"]["collection"]
    issue = f"issue/{found['id']}"
    edit(api, issue, assignedto="picker", status="in-progress")
    read(api, f"msg/{comment(api, issue, 'Flush the filter first.')}", issue, f"{OVERVIEW}&assignedto=picker")

    # Someone new takes over the driver's issues, and the driver leaves.
    create(api, "user", **user("courier", "Bicycle rounds", "Shop"))
    for found in api.get(f"{DATA}/{OVERVIEW}&assignedto=driver")["data"]["collection"]:
        edit(api, f"issue/{found['id']}", assignedto="courier")
    retire(api, "user/5")
    read(api, f"{OVERVIEW}&assignedto=courier", PEOPLE)

    # Report something under a new keyword, then resolve it.
    create(api, "keyword", name="hail")
    issue = f"issue/{create(api, 'issue', title='Nets torn by hail', priority='urgent', keyword=['hail'])}"
    read(api, f"{OVERVIEW}&keyword=hail")
    edit(api, issue, status="resolved")
    read(api, f"{OVERVIEW}&status=resolved&@sort=-id")


def all_rows(api):
    """A retired row is in no list, so it counts as gone."""
    return {
        kind: {
            row["id"]: api.get(f"{DATA}/{kind}/{row['id']}?@protected=true&@verbose=0")["data"]["attributes"]
            for row in api.get(f"{DATA}/{kind}")["data"]["collection"]
        }
        for kind in ("issue", "msg", "keyword", "user", "status", "priority")
    }
