"""Kinto: buckets, collections, groups and records."""

import time

from tests.applications.kinto import Kinto, record_id

APPLICATION = Kinto
CLOCKS, COUNTERS = ("last_modified",), ()
BUCKETS = "/v1/buckets"
LIBRARY, WORKSHOP, ARCHIVE = (f"{BUCKETS}/{name}" for name in ("library", "workshop", "archive"))
BOOKS, LOANS = (f"{LIBRARY}/collections/{name}/records" for name in ("books", "loans"))
JOBS, PARTS = (f"{WORKSHOP}/collections/{name}/records" for name in ("jobs", "parts"))
MAPS = f"{ARCHIVE}/collections/maps/records"


def seeded(records, name):
    return f"{records}/{record_id(records.split('/')[-2] + '/' + name)}"


def data(**members):
    return {"data": members}


def add(api, records, **members):
    """Create a record, and give its path."""
    return f"{records}/{api.post(records, data(**members))['data']['id']}"


def book(title, author, year, genre, available=True):
    return {"title": title, "author": author, "year": year, "genre": genre, "available": available}


def read(api, *paths):
    for path in paths:
        api.get(path)


def capture(api):
    read(api, BUCKETS)
    for bucket in (LIBRARY, WORKSHOP, ARCHIVE):
        read(api, f"{bucket}/collections", f"{bucket}/groups")
    read(api, BOOKS, LOANS, JOBS, PARTS, MAPS, LIBRARY, WORKSHOP)
    read(api, f"{LIBRARY}/collections/books", f"{WORKSHOP}/collections/jobs")
    read(api, f"{LIBRARY}/groups/staff", f"{WORKSHOP}/groups/fitters")
    read(api, seeded(BOOKS, "Emma"), seeded(BOOKS, "Dracula"), seeded(JOBS, "Toaster"), seeded(LOANS, "Frankenstein"))
    for query in (
        *("genre=novel", "genre=horror", "author=Wells", "author=Hugo", "available=true", "available=false"),
        *("min_year=1890", "min_year=1862", "max_year=1818", "max_year=1860", "not_genre=novel", "not_genre=poetry"),
        *("in_genre=poetry,horror", "in_genre=mystery,novel", "like_title=the", "like_title=MAR"),
        *("_sort=year", "_sort=-year", "_sort=title", "_limit=3", "_limit=5&_sort=-title"),
        *("_fields=title", "_fields=author,year"),
    ):
        api.get(f"{BOOKS}?{query}")
    read(api, f"{JOBS}?status=open", f"{JOBS}?status=done", f"{JOBS}?_sort=priority", f"{LOANS}?reader=lucia")
    _capture_writes(api)
    _capture_errors(api)


def _capture_writes(api):
    garden, choir = f"{BUCKETS}/garden", f"{BUCKETS}/choir"
    api.post(BUCKETS, data(id="garden", title="Community garden"))
    read(api, garden, BUCKETS)
    api.post(BUCKETS, data(id="choir", title="Évening choir"))
    read(api, choir, BUCKETS, f"{garden}/collections")
    api.post(f"{garden}/collections", data(id="plots", title="Plots"))
    read(api, f"{garden}/collections/plots", f"{garden}/collections", f"{garden}/collections/plots/records")
    api.post(f"{LIBRARY}/collections", data(id="events", title="Readings"))
    read(api, f"{LIBRARY}/collections/events", f"{LIBRARY}/collections")
    api.post(f"{LIBRARY}/groups", data(id="board", members=["account:tom"]))
    read(api, f"{LIBRARY}/groups/board", f"{LIBRARY}/groups")
    api.post(f"{garden}/groups", data(id="diggers", members=["account:lucia", "account:jonas"]))
    read(api, f"{garden}/groups/diggers", f"{garden}/groups")
    kim = add(api, BOOKS, **book("Kim", "Kipling", 1901, "novel"))
    read(api, kim, BOOKS)
    clock = add(api, JOBS, item="Wall clock", status="open", priority=6)
    read(api, clock, JOBS)
    plot = add(api, f"{garden}/collections/plots/records", holder="lucia", area=12)
    read(api, plot, f"{garden}/collections/plots/records")
    api.put(f"{PARTS}/belt-40", data(name="Drive belt", stock=6))
    read(api, f"{PARTS}/belt-40", PARTS)
    time.sleep(1.1)
    for path, members in (
        (kim, {"available": False}),
        (seeded(BOOKS, "Emma"), {"genre": "romance", "year": 1816}),
        (seeded(JOBS, "Toaster"), {"status": "done", "note": "New element"}),
        (garden, {"title": "Allotments"}),
        (WORKSHOP, {"title": "Repair café"}),
        (f"{LIBRARY}/collections/events", {"title": "Talks and readings"}),
        (f"{WORKSHOP}/collections/jobs", {"title": "Jobs"}),
        (f"{LIBRARY}/groups/board", {"members": ["account:tom", "account:mara"]}),
        (f"{LIBRARY}/groups/staff", {"members": ["account:jonas"]}),
    ):
        api.patch(path, {"data": members})
        api.get(path)
    api.put(f"{PARTS}/belt-40", data(name="Drive belt, 40 cm"))
    api.get(f"{PARTS}/belt-40")
    api.put(clock, data(item="Cuckoo clock", status="waiting", priority=7))
    read(api, clock, JOBS, BOOKS, PARTS, BUCKETS, f"{LIBRARY}/collections", f"{LIBRARY}/groups")
    for path in (
        *(kim, seeded(LOANS, "Frankenstein"), f"{LIBRARY}/groups/board", f"{garden}/groups/diggers"),
        *(f"{LIBRARY}/collections/events", f"{garden}/collections/plots"),
    ):
        api.delete(path)
        api.get(path, status=404)
        api.get(path.rpartition("/")[0])
    api.get(plot, status=404)
    for records, query in ((JOBS, "status=done"), (BOOKS, "genre=poetry")):
        api.delete(f"{records}?{query}")
        api.get(records)
    for bucket in (choir, garden):
        api.delete(bucket)
        api.get(bucket, status=403)
        api.get(BUCKETS)


def _capture_errors(api):
    api.get(f"{LIBRARY}/collections/films/records", status=404)
    api.get(f"{BUCKETS}/nowhere/collections", status=403)
    api.patch(seeded(BOOKS, "Ulysses"), data(year=1922), status=404)
    api.delete(seeded(JOBS, "Piano"), status=404)
    api.post(f"{LIBRARY}/collections/films/records", data(title="Metropolis"), status=404)
    api.patch(f"{LIBRARY}/collections/films", data(title="Films"), status=404)
    api.post(BOOKS, {"data": "Kidnapped"}, status=400)
    api.patch(seeded(BOOKS, "Dracula"), {}, status=400)
    api.patch(seeded(BOOKS, "Dracula"), data(id="another"), status=400)
    api.post(BUCKETS, data(id="no spaces"), status=400)
    api.post(f"{LIBRARY}/groups", data(id="readers", members="account:tom"), status=400)
    api.get(f"{BOOKS}?_limit=many", status=400)
    api.post(f"{LIBRARY}/collections", data(id="books", title="Again"), status=200)
    api.get(f"{LIBRARY}/collections")


def casual(api):
    read(api, BUCKETS)
    for bucket in (LIBRARY, WORKSHOP, ARCHIVE):
        read(api, f"{bucket}/collections", f"{bucket}/groups")
    read(api, BOOKS, LOANS, JOBS, PARTS, MAPS)
    read(api, LIBRARY, f"{LIBRARY}/collections/books", f"{LIBRARY}/groups/staff", seeded(BOOKS, "Emma"))
    for query in (
        *("genre=novel", "author=Wells", "available=true", "min_year=1890", "like_title=the"),
        *("_sort=-year", "_limit=3"),
    ):
        api.get(f"{BOOKS}?{query}")
    read(api, f"{JOBS}?status=open")

    garden, events, board = f"{BUCKETS}/garden", f"{LIBRARY}/collections/events", f"{LIBRARY}/groups/board"
    api.post(BUCKETS, data(id="garden", title="Community garden"))
    read(api, garden)
    api.post(f"{LIBRARY}/collections", data(id="events", title="Readings"))
    read(api, events)
    api.post(f"{LIBRARY}/groups", data(id="board", members=["account:tom"]))
    read(api, board)
    kim = add(api, BOOKS, **book("Kim", "Kipling", 1901, "novel"))
    read(api, kim)
    api.put(f"{PARTS}/belt-40", data(name="Drive belt", stock=6))
    read(api, PARTS)
    for path, members in (
        (seeded(JOBS, "Toaster"), {"status": "done"}),
        (garden, {"title": "Allotments"}),
        (events, {"title": "Talks and readings"}),
        (board, {"members": ["account:tom", "account:mara"]}),
    ):
        api.patch(path, {"data": members})
        read(api, path)
    api.delete(f"{JOBS}?status=done")
    read(api, JOBS)
    for path in (kim, board, events, garden):
        api.delete(path)
        read(api, path.rpartition("/")[0])


def reads(api):
    read(api, seeded(BOOKS, "Les Misérables"), seeded(PARTS, "Valve"), seeded(MAPS, "Harbour"), ARCHIVE)
    read(api, f"{LIBRARY}/groups/volunteers", f"{WORKSHOP}/collections/parts", f"{ARCHIVE}/collections/maps")
    read(api, seeded(JOBS, "Radio"), seeded(LOANS, "Leaves of Grass"))
    for query in (
        *("genre=mystery", "author=Austen", "genre=science%20fiction&available=false", "min_year=1868"),
        *("max_year=1865&_sort=year", "min_year=1850&max_year=1870", "not_genre=horror&available=true"),
        *("in_genre=horror,mystery&_sort=-year", "like_title=of", "like_title=moon", "_sort=-title", "_limit=4"),
        *("_limit=2&_sort=year", "_fields=genre", "author=Wells&_fields=title,available", "genre=cookery"),
    ):
        api.get(f"{BOOKS}?{query}")
    read(api, f"{JOBS}?status=waiting", f"{JOBS}?status=open&_sort=-priority", f"{LOANS}?reader=tom")
    read(api, f"{PARTS}?_sort=stock", f"{MAPS}?min_year=1900", f"{JOBS}?_limit=2")


def writes(api):
    school = f"{BUCKETS}/school"
    pupils = f"{school}/collections/pupils/records"
    api.post(BUCKETS, data(id="school", title="Night school"))
    api.post(f"{school}/collections", data(id="pupils", title="Pupils"))
    first = add(api, pupils, name="Åsa", level=2)
    second = add(api, pupils, name="Ben", level=1)
    read(api, pupils, first, f"{school}/collections")
    api.post(f"{school}/groups", data(id="teachers", members=["account:mara"]))
    time.sleep(1.1)
    api.patch(second, data(level=3))
    api.delete(first)
    api.patch(f"{school}/groups/teachers", data(members=["account:mara", "account:lucia"]))
    read(api, pupils, f"{school}/groups")
    api.patch(seeded(BOOKS, "Middlemarch"), data(available=False))
    api.put(seeded(PARTS, "Fuse"), data(name="Fuse, 5 A", stock=38))
    api.put(f"{MAPS}/river-1910", data(title="River", year=1910))
    read(api, f"{BOOKS}?available=false", PARTS, MAPS)
    api.patch(ARCHIVE, data(title="Town archive"))
    api.patch(f"{LIBRARY}/collections/loans", data(title="Current loans"))
    read(api, BUCKETS, f"{LIBRARY}/collections")
    api.delete(f"{BOOKS}?genre=horror")
    api.delete(f"{LIBRARY}/groups/volunteers")
    api.delete(f"{WORKSHOP}/collections/parts")
    api.delete(school)
    read(api, BOOKS, f"{LIBRARY}/groups", f"{WORKSHOP}/collections", BUCKETS)


def errors(api):
    api.get(seeded(PARTS, "Spring"), status=404)
    api.get(f"{WORKSHOP}/collections/tools", status=404)
    api.get(f"{WORKSHOP}/groups/painters", status=404)
    api.get(f"{BUCKETS}/museum", status=403)
    api.get(f"{BUCKETS}/museum/collections", status=403)
    api.get(f"{ARCHIVE}/collections/letters/records", status=404)
    api.post(f"{WORKSHOP}/collections/tools/records", data(name="Saw"), status=404)
    api.patch(seeded(LOANS, "Emma"), data(days=3), status=404)
    api.patch(f"{ARCHIVE}/collections/letters", data(title="Letters"), status=404)
    api.post(JOBS, {"data": "Fan"}, status=400)
    api.patch(seeded(JOBS, "Kettle"), {}, status=400)
    api.patch(seeded(PARTS, "Switch"), data(id="switch-2"), status=400)
    api.post(BUCKETS, data(id="town hall"), status=400)
    api.post(f"{WORKSHOP}/groups", data(id="guests", members="account:lucia"), status=400)
    api.get(f"{JOBS}?_limit=all", status=400)
    api.post(f"{WORKSHOP}/collections", data(id="parts", title="Twice"), status=200)
    read(api, f"{WORKSHOP}/collections", JOBS)
    api.delete(seeded(JOBS, "Radio"))
    api.delete(seeded(JOBS, "Radio"), status=404)
    api.patch(seeded(JOBS, "Radio"), data(status="done"), status=404)
    api.get(f"{JOBS}/{record_id('books/Emma')}", status=404)
    api.delete(f"{LIBRARY}/collections/loans")
    api.get(LOANS, status=404)
    api.delete(ARCHIVE)
    api.get(f"{ARCHIVE}/collections", status=403)
    api.get(BUCKETS)


def tasks(api):
    """Lend a book, take two back, finish the most urgent job, and move the maps into the library."""
    found = api.get(f"{BOOKS}?like_title=moonstone&available=true")["data"][0]
    api.patch(f"{BOOKS}/{found['id']}", data(available=False))
    add(api, LOANS, book=found["title"], reader="tom", days=10)
    api.get(f"{LOANS}?reader=tom")
    for loan in api.get(f"{LOANS}?reader=lucia")["data"]:
        returned = api.get(f"{BOOKS}?like_title={loan['book']}")["data"][0]
        api.patch(f"{BOOKS}/{returned['id']}", data(available=True))
        api.delete(f"{LOANS}/{loan['id']}")
    read(api, f"{BOOKS}?available=false&_sort=title", LOANS)
    job = api.get(f"{JOBS}?status=waiting&_sort=priority")["data"][0]
    api.patch(seeded(PARTS, "Brake cable"), data(stock=9))
    api.patch(f"{JOBS}/{job['id']}", data(status="done", note="Cable replaced"))
    api.get(f"{JOBS}?status=done")
    api.post(f"{LIBRARY}/collections", data(id="maps", title="Maps"))
    for sheet in api.get(f"{MAPS}?_sort=year")["data"]:
        api.put(f"{LIBRARY}/collections/maps/records/{sheet['id']}", data(title=sheet["title"], year=sheet["year"]))
    api.delete(f"{ARCHIVE}/collections/maps")
    read(api, f"{LIBRARY}/collections/maps/records", f"{ARCHIVE}/collections", f"{LIBRARY}/collections")


def all_rows(api):
    """A row's key is its path, and its permissions count among its members."""
    tables = {kind: {} for kind in ("buckets", "groups", "collections", "records")}
    children = {"buckets": ("groups", "collections"), "collections": ("records",)}

    def keep(parent, kind):
        for row in api.get(f"{parent}/{kind}")["data"]:
            path = f"{parent}/{kind}/{row['id']}"
            tables[kind][path] = row | {"permissions": api.get(path)["permissions"]}
            for child in children.get(kind, ()):
                keep(path, child)

    keep("/v1", "buckets")
    return tables
