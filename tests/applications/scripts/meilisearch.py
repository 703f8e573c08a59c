"""Meilisearch: indexes, documents, search, settings and tasks."""

import time

from tests.applications.meilisearch import Meilisearch

APPLICATION = Meilisearch
BOOKS, PRODUCTS, STORES = (f"/indexes/{uid}" for uid in ("books", "products", "stores"))


def read(api, *paths):
    for path in paths:
        api.get(path)


def follow(api, queued):
    """Read the task that a write queued. It has finished by now."""
    api.get(f"/tasks/{queued['taskUid']}")


def search(api, index, **members):
    return api.post(f"{index}/search", members)["hits"]


def book(*values):
    return dict(zip(("id", "title", "author", "year", "genre"), values, strict=True))


def product(*values):
    return dict(zip(("sku", "name", "category", "price", "in_stock"), values, strict=True))


def capture(api):
    read(api, "/indexes", "/tasks")
    for index in (BOOKS, PRODUCTS, STORES):
        read(api, f"{index}/documents", f"{index}/settings")
    read(api, BOOKS, PRODUCTS, f"{BOOKS}/stats", f"{PRODUCTS}/stats", "/tasks/1", "/tasks/6")
    read(api, f"{BOOKS}/documents/2", f"{BOOKS}/documents/11", f"{PRODUCTS}/documents/K-100", f"{STORES}/documents/2")
    read(api, f"{BOOKS}/settings/stop-words", f"{PRODUCTS}/settings/stop-words")
    read(api, "/indexes?limit=2", "/indexes?offset=1&limit=1")
    for query in ("limit=3", "offset=4&limit=5", "offset=12", "fields=title", "fields=id,year"):
        api.get(f"{BOOKS}/documents?{query}")
    for query in ("limit=2", "limit=3&from=5", "indexUids=books", "indexUids=stores"):
        api.get(f"/tasks?{query}")
    read(api, "/tasks?types=indexCreation", "/tasks?types=settingsUpdate")
    for members in (
        *({}, {"q": "dracula"}, {"q": "wells"}, {"q": "gob"}, {"limit": 4}, {"offset": 3, "limit": 2}),
        *({"filter": "genre = horror"}, {"filter": "author = Austen"}, {"filter": "year > 1890"}),
        *({"filter": "genre = novel AND year < 1850"}, {"sort": ["year:asc"]}, {"sort": ["title:desc"], "limit": 5}),
        *({"q": "emma", "attributesToRetrieve": ["title"]}, {"limit": 2, "attributesToRetrieve": ["id", "author"]}),
    ):
        search(api, BOOKS, **members)
    search(api, PRODUCTS, q="lamp")
    search(api, PRODUCTS, filter="category = kitchen", sort=["price:desc"])
    _capture_writes(api)
    _capture_errors(api)


def _capture_writes(api):
    for uid, key in (("films", "id"), ("recipes", "slug")):
        follow(api, api.post("/indexes", {"uid": uid, "primaryKey": key}))
        read(api, f"/indexes/{uid}", "/indexes", f"/indexes/{uid}/documents")
    time.sleep(1.1)
    for index, documents, key in (
        (BOOKS, [book(15, "Kim", "Kipling", 1901, "novel")], 15),
        (
            PRODUCTS,
            [product("G-800", "Rake", "garden", 21, True), product("O-910", "Stapler", "office", 12, False)],
            "O-910",
        ),
        ("/indexes/films", [{"id": 1, "title": "Metropolis"}, {"id": 2, "title": "Nosferatu"}], 2),
        (BOOKS, [{"id": 5, "title": "Emma, abridged", "year": 1816}], 5),
    ):
        follow(api, api.post(f"{index}/documents", documents))
        read(api, f"{index}/documents/{key}", f"{index}/documents")
    read(api, BOOKS, f"{BOOKS}/stats", "/indexes/films/stats")
    search(api, BOOKS, q="kipling")
    for index, change, key in (
        (BOOKS, {"id": 2, "genre": "scifi"}, 2),
        (PRODUCTS, {"sku": "K-100", "price": 35, "in_stock": False}, "K-100"),
        (STORES, {"id": 5, "city": "Turku", "staff": 2}, 5),
    ):
        follow(api, api.put(f"{index}/documents", [change]))
        read(api, f"{index}/documents/{key}", f"{index}/documents")
    for index, settings in (
        (STORES, {"filterableAttributes": ["city"]}),
        ("/indexes/films", {"sortableAttributes": ["title"]}),
    ):
        follow(api, api.patch(f"{index}/settings", settings))
        api.get(f"{index}/settings")
    search(api, STORES, filter="city = Porto")
    for index, words in ((BOOKS, ["of", "the"]), (PRODUCTS, ["and"])):
        follow(api, api.put(f"{index}/settings/stop-words", words))
        read(api, f"{index}/settings/stop-words", f"{index}/settings")
    follow(api, api.delete(f"{BOOKS}/settings/stop-words"))
    api.get(f"{BOOKS}/settings/stop-words")
    for index, key in ((BOOKS, 15), (PRODUCTS, "G-310")):
        follow(api, api.delete(f"{index}/documents/{key}"))
        api.get(f"{index}/documents/{key}", status=404)
        api.get(f"{index}/documents")
    for index, keys in ((BOOKS, [3, 9]), (PRODUCTS, ["L-610"])):
        follow(api, api.post(f"{index}/documents/delete-batch", keys))
        read(api, f"{index}/documents", f"{index}/stats")
    for index in ("/indexes/films", STORES):
        follow(api, api.delete(f"{index}/documents"))
        api.get(f"{index}/documents")
    for index in ("/indexes/recipes", "/indexes/films"):
        follow(api, api.delete(index))
        api.get(index, status=404)
        api.get("/indexes")


def _capture_errors(api):
    api.get("/indexes/songs/documents", status=404)
    api.post("/indexes/songs/search", {"q": "blue"}, status=404)
    api.get("/tasks/999", status=404)
    api.post("/indexes", {"primaryKey": "id"}, status=400)
    api.post("/indexes", {"uid": "no spaces"}, status=400)
    api.post(f"{BOOKS}/search", {"filter": "title = Emma"}, status=400)
    api.post(f"{BOOKS}/search", {"sort": ["author:asc"]}, status=400)
    api.post(f"{BOOKS}/search", {"query": "emma"}, status=400)
    api.get(f"{BOOKS}/documents?limit=many", status=400)
    follow(api, api.post("/indexes", {"uid": "books", "primaryKey": "id"}))
    follow(api, api.delete("/indexes/songs"))
    follow(api, api.delete(f"{BOOKS}/documents/99"))
    read(api, "/tasks?statuses=failed", "/tasks?statuses=succeeded&limit=4", "/indexes")


def reads(api):
    read(api, STORES, f"{STORES}/stats", f"{BOOKS}/documents/9", f"{PRODUCTS}/documents/L-610", f"{STORES}/documents/1")
    read(api, "/indexes?offset=2", "/indexes?limit=1", f"{STORES}/settings/stop-words", "/tasks/3")
    read(api, f"{BOOKS}/documents?offset=7&limit=4", f"{PRODUCTS}/documents?limit=2&fields=name,price")
    read(api, f"{STORES}/documents?offset=1", "/tasks?indexUids=products", "/tasks?limit=4&from=6")
    read(api, "/tasks?types=documentAdditionOrUpdate", "/tasks?statuses=failed")
    for members in (
        *({"q": "austen"}, {"q": "moonstone"}, {"q": "persua"}, {"q": "zeppelin"}, {"offset": 10, "limit": 3}),
        *({"filter": "genre = mystery"}, {"filter": "year < 1820", "sort": ["year:desc"]}),
        *({"filter": "author = Wells AND year > 1895"}, {"sort": ["title:asc"], "limit": 6}),
        {"q": "eliot", "attributesToRetrieve": ["title", "year"]},
    ):
        search(api, BOOKS, **members)
    search(api, PRODUCTS, q="steel")
    search(api, PRODUCTS, filter="price > 40", sort=["price:asc"])
    search(api, PRODUCTS, filter="category = office")
    search(api, STORES, q="ghent")


def writes(api):
    plants = "/indexes/plants"
    follow(api, api.post("/indexes", {"uid": "plants", "primaryKey": "code"}))
    api.post(f"{plants}/documents", [{"code": "fern", "height": 40}, {"code": "ivy", "height": 300}])
    read(api, f"{plants}/documents", f"{plants}/documents/ivy", "/indexes")
    time.sleep(1.1)
    api.put(f"{plants}/documents", [{"code": "fern", "height": 55}])
    api.patch(f"{plants}/settings", {"sortableAttributes": ["height"]})
    read(api, f"{plants}/documents/fern", f"{plants}/settings", f"{plants}/stats")
    follow(
        api,
        api.post(
            f"{BOOKS}/documents",
            [book(20, "Nana", "Zola", 1880, "novel"), book(21, "Carmilla", "Le Fanu", 1872, "horror")],
        ),
    )
    search(api, BOOKS, filter="genre = horror")
    api.put(f"{BOOKS}/documents", [{"id": 12, "year": 1889}])
    api.post(f"{STORES}/documents", [{"id": 3, "city": "Gent"}])
    read(api, f"{BOOKS}/documents/12", f"{STORES}/documents")
    follow(api, api.delete(f"{PRODUCTS}/documents/K-220"))
    api.post(f"{BOOKS}/documents/delete-batch", [1, 6, 20])
    read(api, f"{BOOKS}/documents?fields=id,title", f"{PRODUCTS}/stats")
    api.put(f"{STORES}/settings/stop-words", ["de", "la"])
    api.get(f"{STORES}/settings/stop-words")
    api.delete(f"{PRODUCTS}/documents")
    api.get(f"{PRODUCTS}/documents")
    follow(api, api.delete(plants))
    read(api, "/indexes", "/tasks?limit=3")


def errors(api):
    api.get("/indexes/maps", status=404)
    api.get("/indexes/maps/documents", status=404)
    api.post("/indexes/maps/search", {"q": "river"}, status=404)
    api.get(f"{BOOKS}/documents/40", status=404)
    api.get(f"{PRODUCTS}/documents/Z-000", status=404)
    api.get(f"{STORES}/documents/11", status=404)
    api.get("/tasks/500", status=404)
    api.post("/indexes", {"primaryKey": "code"}, status=400)
    api.post("/indexes", {"uid": "old books"}, status=400)
    api.post(f"{PRODUCTS}/search", {"filter": "name = Rake"}, status=400)
    api.post(f"{BOOKS}/search", {"sort": ["genre:desc"]}, status=400)
    api.post(f"{PRODUCTS}/search", {"query": "pan"}, status=400)
    api.get(f"{STORES}/documents?limit=all", status=400)
    api.get(f"{BOOKS}/documents?offset=50")
    follow(api, api.post("/indexes", {"uid": "stores", "primaryKey": "city"}))
    api.get(STORES)
    follow(api, api.delete(f"{PRODUCTS}/documents/Z-000"))
    api.delete(f"{BOOKS}/documents/7")
    api.get(f"{BOOKS}/documents/7", status=404)
    api.delete(STORES)
    api.get(f"{STORES}/documents", status=404)
    follow(api, api.delete(STORES))
    api.get("/indexes")


def tasks(api):
    """Put the garden range on sale, drop what is sold out, and give the mysteries an index of their own."""
    hits = search(api, PRODUCTS, filter="category = garden")
    follow(api, api.put(f"{PRODUCTS}/documents", [{"sku": hit["sku"], "price": hit["price"] - 5} for hit in hits]))
    search(api, PRODUCTS, sort=["price:asc"], limit=3)
    hits = search(api, PRODUCTS, filter="in_stock = false", attributesToRetrieve=["sku"])
    api.post(f"{PRODUCTS}/documents/delete-batch", [hit["sku"] for hit in hits])
    search(api, PRODUCTS, q="lamp")
    api.get(f"{PRODUCTS}/stats")
    crime = "/indexes/crime"
    hits = search(api, BOOKS, filter="genre = mystery", sort=["year:asc"])
    api.post("/indexes", {"uid": "crime", "primaryKey": "id"})
    follow(api, api.post(f"{crime}/documents", hits))
    api.patch(f"{crime}/settings", {"filterableAttributes": ["author"]})
    search(api, crime, filter="author = Doyle")
    for hit in hits:
        api.delete(f"{BOOKS}/documents/{hit['id']}")
    search(api, BOOKS, q="collins")
    read(api, f"{crime}/documents", f"{BOOKS}/stats", "/indexes", "/tasks?indexUids=crime")
