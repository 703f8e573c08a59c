"""Wagtail: a tree of pages with revisions, and redirects. Its admin posts HTML forms, so all is scripted."""

from tests.applications.wagtail import ARTICLE, HOME, PAGES, REDIRECTS, SECTIONS, Wagtail, page, redirect

APPLICATION = Wagtail
TITLES = [title for section, articles in SECTIONS.items() for title in (section, *articles)]
ID = {title: key for key, title in enumerate(TITLES, HOME + 1)}


def pages(api, status=None, **query):
    return api.get(PAGES, params=query, status=status).get("items")


def show(api, key, status=None, **query):
    return api.get(f"{PAGES}{key}/", params=query, status=status)


def create(api, *values, status=None, **options):
    return api.post(PAGES, page(*values, **options), status=status).get("id")


def edit(api, key, status=None, publish=True, **values):
    meta = {"type": ARTICLE} | ({"action": "publish"} if publish else {})
    api.patch(f"{PAGES}{key}/", {"meta": meta} | values, status=status)


def act(api, key, action, status=None, **body):
    return api.post(f"{PAGES}{key}/actions/{action}/", body or None, status=status)


def remove(api, key, status=None):
    api.delete(f"{PAGES}{key}/", status=status)


def revisions(api, key, status=None):
    return api.get(f"{PAGES}{key}/revisions/", status=status).get("items")


def capture(api):
    api.get("/api/v3/whoami/")
    api.get("/api/v3/sites/")
    pages(api)
    pages(api, child_of=HOME)
    pages(api, child_of=ID["Fruit"], order="title")
    pages(api, type=ARTICLE, limit=5)
    pages(api, type=ARTICLE, limit=5, offset=5)
    pages(api, order="-title", limit=3)
    pages(api, search="plum")
    pages(api, slug="harvest-fair")
    pages(api, 422, limit="all")
    for title in ("Apples", "Plum jam", "Harvest fair", "Quinces", "Recipes", "Pears", "School trips"):
        show(api, ID[title])
    show(api, 99, 404)

    damsons = create(api, ID["Fruit"], "Damsons", "Sour and small", 3)
    show(api, damsons)
    create(api, ID["Fruit"], "Apples", "A second page", 2, status=422)
    create(api, ID["News"], "Bee day", "", 2, status=422)
    bees = create(api, ID["News"], "Bee day", "Meet the keeper", 2, publish=False)
    pages(api, child_of=ID["News"])
    act(api, bees, "publish")
    edit(api, ID["Apples"], summary="Fourteen kinds, from August on")
    show(api, ID["Apples"])
    edit(api, damsons, publish=False, title="Damsons and sloes", minutes=4)
    show(api, damsons, version="draft")
    revisions(api, damsons)
    first = min(row["id"] for row in revisions(api, ID["Apples"]))
    act(api, ID["Apples"], "revert", revision_id=first)
    act(api, ID["Quinces"], "publish")
    act(api, ID["Harvest fair"], "unpublish")
    show(api, ID["Harvest fair"])
    copy = act(api, ID["Plum jam"], "copy", slug="damson-jam", title="Damson jam")["id"]
    pages(api, child_of=ID["Recipes"])
    act(api, bees, "move", destination_id=ID["Visits"], position="last-child")
    pages(api, child_of=ID["Visits"])
    remove(api, copy)
    show(api, copy, 404)
    remove(api, ID["Pears"])
    pages(api, child_of=ID["Fruit"])

    api.get(REDIRECTS)
    api.get(f"{REDIRECTS}2/")
    made = api.post(REDIRECTS, redirect("fair", "news/fair", permanent=False))["id"]
    api.post(REDIRECTS, redirect("shop", "store"), status=422)
    api.post(REDIRECTS, redirect("cider", "shop/cider"))
    api.put(f"{REDIRECTS}{made}/", redirect("fair", "visits/fair"))
    api.delete(f"{REDIRECTS}2/")
    api.get(f"{REDIRECTS}2/", status=404)
    api.get(REDIRECTS)


def reads(api):
    pages(api, child_of=ID["Recipes"], order="title")
    pages(api, child_of=ID["News"], order="-title")
    pages(api, child_of=ID["Visits"])
    pages(api, child_of=ID["Plums"])
    pages(api, type=ARTICLE, limit=4, offset=8)
    pages(api, type="home.SectionPage")
    pages(api, order="title", limit=6)
    pages(api, limit=3, offset=10)
    for word in ("cherry", "report", "banana"):
        pages(api, search=word)
    for slug in ("plums", "cherry-pie"):
        pages(api, slug=slug)
    for title in ("Plums", "Cherries", "Apple crumble", "Frost report", "News", "Fruit"):
        show(api, ID[title])
    show(api, ID["Cherry pie"], version="draft")
    for title in ("Plums", "New cold room"):
        revisions(api, ID[title])
    for key in (1, 3, 5):
        api.get(f"{REDIRECTS}{key}/")


def writes(api):
    show(api, create(api, ID["Recipes"], "Quince paste", "Stir for three hours", 11))
    draft = create(api, ID["Visits"], "Blossom walk", "An hour among the trees", 1, publish=False)
    pages(api, child_of=ID["Visits"])
    act(api, draft, "publish")
    show(api, draft)
    edit(api, ID["Plum jam"], summary="Less sugar this year", minutes=5)
    show(api, ID["Plum jam"])
    edit(api, ID["School trips"], publish=False, title="Class trips")
    show(api, ID["School trips"], version="draft")
    revisions(api, ID["School trips"])
    act(api, ID["Apples"], "unpublish")
    act(api, ID["Pears"], "copy", slug="perry-pears", title="Perry pears")
    remove(api, ID["Cherries"])
    pages(api, child_of=ID["Fruit"])
    made = api.post(REDIRECTS, redirect("vans", "delivery"))["id"]
    api.get(f"{REDIRECTS}{made}/")
    api.put(f"{REDIRECTS}3/", redirect("map", "visits/map", permanent=False))
    api.get(f"{REDIRECTS}3/")
    api.delete(f"{REDIRECTS}5/")
    api.get(REDIRECTS)
    act(api, ID["New cold room"], "move", destination_id=ID["Visits"], position="last-child")
    pages(api, child_of=ID["News"])
    pages(api, child_of=ID["Visits"])


def errors(api):
    show(api, 140, 404)
    revisions(api, 77, 404)
    edit(api, 61, 404, summary="Nobody is here")
    act(api, 58, "publish", 404)
    remove(api, 83, 404)
    pages(api, 422, limit="ten")
    pages(api, slug="bananas")
    create(api, ID["Recipes"], "Plum jam", "Another way", 4, status=422)
    create(api, ID["Visits"], "Open day", "", 3, status=422)
    create(api, ID["Visits"], "Open day", "All are welcome", 3)
    create(api, ID["Visits"], "Open day", "All are welcome again", 3, status=422)
    pages(api, child_of=ID["Visits"])
    remove(api, ID["Poached pears"])
    show(api, ID["Poached pears"], 404)
    remove(api, ID["Poached pears"], 404)
    remove(api, ID["News"])
    show(api, ID["Harvest fair"], 404)
    api.get(f"{REDIRECTS}31/", status=404)
    api.put(f"{REDIRECTS}44/", redirect("gone", "nowhere"), status=404)
    api.post(REDIRECTS, redirect("boxes", "shop/boxes"), status=422)
    api.delete(f"{REDIRECTS}4/")
    api.get(f"{REDIRECTS}4/", status=404)
    api.delete(f"{REDIRECTS}4/", status=404)
    api.post(REDIRECTS, redirect("boxes", "shop/boxes"))
    api.get(REDIRECTS)


def tasks(api):
    # Finish a draft, and publish it.
    (found,) = pages(api, slug="frost-report")
    edit(api, found["id"], publish=False, summary="We lost less than we feared", minutes=4)
    act(api, found["id"], "publish")
    show(api, found["id"])

    # Undo an edit.
    edit(api, ID["Pears"], summary="Sold out")
    act(api, ID["Pears"], "revert", revision_id=min(row["id"] for row in revisions(api, ID["Pears"])))
    show(api, ID["Pears"], version="draft")

    # Start a section with a new article and a copied one.
    drinks = create(api, HOME, "Drinks")
    cider = create(api, drinks, "Cider", "Pressed in October", 5)
    copy = act(api, cider, "copy", slug="perry", title="Perry")["id"]
    edit(api, copy, summary="Cider, but from pears")
    pages(api, child_of=drinks, order="-title")
    pages(api, search="perry")
    pages(api, child_of=HOME)

    # Take an article down, and send its readers elsewhere.
    (found,) = pages(api, search="school")
    act(api, found["id"], "unpublish")
    made = api.post(REDIRECTS, redirect("visits/school-trips", "schools", permanent=False))["id"]
    remove(api, found["id"])
    api.put(f"{REDIRECTS}{made}/", redirect("visits/school-trips", "schools"))
    api.get(REDIRECTS)
    pages(api, child_of=ID["Visits"])
    remove(api, ID["Visits"])
    pages(api, type="home.SectionPage")
