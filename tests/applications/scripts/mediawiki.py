"""MediaWiki: pages, revisions, categories and the watchlist, through the action API. All is scripted."""

from tests.applications.mediawiki import PAGES, MediaWiki, act, article

APPLICATION = MediaWiki


def query(api, **values):
    answer = api.get("/api.php", params={"action": "query", **values, "format": "json", "formatversion": 2})
    assert "error" not in answer, answer
    return answer


def pages(api, aplimit=50, **values):
    return query(api, list="allpages", aplimit=aplimit, **values)


def read(api, *titles):
    for title in titles:
        query(api, prop="revisions", titles=title, rvprop="ids|timestamp|content", rvslots="main")


def history(api, title):
    query(api, prop="revisions", titles=title, rvprop="ids|timestamp|user|comment|size", rvlimit=10)


def members(api, category):
    rows = query(api, list="categorymembers", cmtitle=f"Category:{category}")["query"]["categorymembers"]
    return [row["title"] for row in rows]


def watched(api):
    query(api, list="watchlistraw")


def create(api, title, category, text, **options):
    act(api, "edit", title=title, text=article(category, text), summary=f"Start {title}", createonly=1, **options)


def edit(api, title, category, text, summary, **options):
    act(api, "edit", title=title, text=article(category, text), summary=summary, nocreate=1, **options)


def move(api, title, to, **options):
    act(api, "move", **{"from": title}, to=to, noredirect=1, **options)


def delete(api, title, reason, **options):
    act(api, "delete", title=title, reason=reason, **options)


def capture(api):
    pages(api)
    pages(api, 5, apcontinue=pages(api, 5)["continue"]["apcontinue"])
    for prefix in ("P", "Ch"):
        pages(api, apprefix=prefix)
    pages(api, 8, apdir="descending")
    for category in ("Fruit", "Recipes", "Tools", "Places"):
        members(api, category)
    watched(api)
    read(api, *PAGES)
    for title in ("Apple", "Barn", "Pear"):
        history(api, title)
    for title, category, text in (("Fig", "Fruit", "Likes a warm wall."), ("Rake", "Tools", "For leaves and hay.")):
        create(api, title, category, text)
        read(api, title)
        members(api, category)
    pages(api)
    for title, category, text, summary in (
        ("Quince", "Fruit", "Bake it for an hour.", "Say how to cook it"),
        ("Shears", "Tools", "Oil them after use.", "Better advice"),
    ):
        edit(api, title, category, text, summary)
        read(api, title)
        history(api, title)
    for title, to in (("Press", "Cider press"), ("Fig", "Brown fig")):
        move(api, title, to)
        read(api, to)
        pages(api)
    for title in ("Pear", "Barn"):
        act(api, "watch", titles=title)
        watched(api)
    act(api, "watch", titles="Pear", unwatch=1)
    watched(api)
    for title, reason in (("Chutney", "No longer made"), ("Rake", "Not needed")):
        delete(api, title, reason)
        pages(api)
    read(api, "Chutney")
    members(api, "Recipes")
    create(api, "Apple", "Fruit", "Round and red.", fails=True)
    edit(api, "Aple", "Fruit", "Crisp.", "Shorten", fails=True)
    delete(api, "Chutney", "Gone", fails=True)
    move(api, "Pear", "Plum", fails=True)


def reads(api):
    read(api, "Cold store", "Cider", "Ladder")
    for prefix in ("C", "Pl", "N", "Ba", "Q"):
        pages(api, apprefix=prefix)
    for title in ("Cider", "Plum jam", "North slope", "Cherry"):
        history(api, title)
    pages(api, 3, apcontinue=pages(api, 3)["continue"]["apcontinue"])
    pages(api, 4, apdir="descending")
    pages(api, 2, apprefix="C")
    pages(api, 10, apcontinue="Pear")
    pages(api, 12)
    read(api, *members(api, "Recipes")[::2], "Apple", "Barn")
    members(api, "Places")
    watched(api)


def writes(api):
    delete(api, "Cherry", "The tree was felled")
    members(api, "Fruit")
    edit(api, "Ladder", "Tools", "Has twelve rungs.", "Count the rungs")
    read(api, "Ladder")
    history(api, "Ladder")
    create(api, "Pond", "Places", "Home to two ducks.")
    read(api, "Pond")
    history(api, "Pond")
    members(api, "Places")
    pages(api, apprefix="P")
    move(api, "Shears", "Secateurs")
    read(api, "Secateurs", "Shears")
    members(api, "Tools")
    for title in ("Cider", "Quince"):
        act(api, "watch", titles=title)
    watched(api)
    act(api, "watch", titles="Cider", unwatch=1)
    watched(api)
    edit(api, "Apple", "Fruit", "Best in October.", "Rewrite")
    history(api, "Apple")
    read(api, "Apple")
    delete(api, "North slope", "Sold")
    pages(api, 6)
    pages(api)


def errors(api):
    read(api, "Banana")
    history(api, "Mango")
    members(api, "Animals")
    pages(api, apprefix="Z")
    for title in ("Barn", "Plum jam"):
        create(api, title, "Places", "A second try.", fails=True)
        read(api, title)
    edit(api, "Lader", "Tools", "Tall.", "Shorten", fails=True)
    read(api, "Lader")
    delete(api, "Tractor", "Sold", fails=True)
    move(api, "Cider", "Chutney", fails=True)
    move(api, "Perry", "Pear cider", fails=True)
    history(api, "Cider")
    delete(api, "Quince", "Not grown here")
    delete(api, "Quince", "Once more", fails=True)
    edit(api, "Quince", "Fruit", "Yellow.", "Add the colour", fails=True)
    read(api, "Quince")
    history(api, "Quince")
    move(api, "Ladder", "Long ladder")
    edit(api, "Ladder", "Tools", "Wooden.", "Say what it is made of", fails=True)
    create(api, "Long ladder", "Tools", "Wooden.", fails=True)
    delete(api, "Ladder", "Renamed", fails=True)
    members(api, "Fruit")
    pages(api)


def tasks(api):
    # Watch every recipe.
    for title in members(api, "Recipes"):
        act(api, "watch", titles=title)
    watched(api)

    # Start a page, correct it and rename it.
    create(api, "Honey", "Recipes", "Spun in July.")
    edit(api, "Honey", "Recipes", "Spun in August.", "Correct the month")
    history(api, "Honey")
    move(api, "Honey", "Set honey")
    read(api, "Set honey")
    members(api, "Recipes")

    # Merge the tools into one page.
    tools = members(api, "Tools")
    read(api, *tools)
    create(api, "Tool shed", "Places", f"Holds these: {', '.join(tools)}.")
    for title in tools:
        delete(api, title, "Merged")
    members(api, "Tools")
    members(api, "Places")
    read(api, "Tool shed")
    history(api, "Tool shed")
    pages(api, apprefix="S")
    pages(api)
