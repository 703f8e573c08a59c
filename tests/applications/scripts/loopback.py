"""LoopBack: the authors, books, members and loans of a library. It has no UI of its own, so all is scripted."""

import json

from tests.applications.loopback import LoopBack

APPLICATION = LoopBack
CLOCKS, COUNTERS = ("createdAt",), ()


def packed(name, value):
    return {name: json.dumps(value, separators=(",", ":"))} if value else {}


def find(api, table, status=None, **query):
    return api.get(f"/{table}", params=packed("filter", query), status=status)


def show(api, table, key, status=None, **query):
    return api.get(f"/{table}/{key}", params=packed("filter", query), status=status)


def count(api, table, **where):
    api.get(f"/{table}/count", params=packed("where", where))


def create(api, table, status=None, **values):
    return api.post(f"/{table}", values, status=status).get("id")


def update(api, table, key, status=None, **values):
    api.patch(f"/{table}/{key}", values, status=status)


def update_all(api, table, where, **values):
    api.patch(f"/{table}", values, params=packed("where", where))


def replace(api, table, key, status=None, **values):
    api.put(f"/{table}/{key}", values, status=status)


def delete(api, table, key, status=None):
    api.delete(f"/{table}/{key}", status=status)


def day(date):
    return f"2026-{date}T00:00:00.000Z"


def capture(api):
    for table in ("books", "authors", "members", "loans"):
        find(api, table)
    count(api, "books")
    find(api, "books", where={"genre": "crime"})
    count(api, "books", genre="crime")
    find(api, "books", where={"title": {"like": "Night"}})
    find(api, "books", where={"year": {"gt": 2015}}, order="year DESC")
    find(api, "books", order="title ASC", limit=5)
    find(api, "books", order="title ASC", limit=5, skip=5)
    find(api, "authors", where={"country": "Ireland"})
    find(api, "members", where={"active": True}, fields=["id", "name"])
    find(api, "loans", where={"returned": False}, include=["book", "member"])
    find(api, "books", 400, include=["writer"])
    for table, key in (("books", 1), ("books", 7), ("authors", 2), ("members", 4), ("loans", 3)):
        show(api, table, key)
    show(api, "books", 6, include=["author"])
    show(api, "authors", 3, include=["books"])
    show(api, "members", 1, include=["loans"])
    show(api, "books", 61, 404)

    author = create(api, "authors", name="Helen Frost", country="Canada", born=1969)
    create(api, "books", 422, title="Thin Ice", genre="thriller", authorId=author)
    book = create(api, "books", title="Thin Ice", genre="crime", year=2020, copies=2, authorId=author)
    show(api, "books", book)
    create(api, "books", title="Lake Poems", genre="poetry", year=2024, authorId=author)
    show(api, "authors", author, include=["books"])
    update(api, "books", book, copies=4)
    update(api, "books", 4, title="South by Slow Train", year=2017)
    show(api, "books", 4)
    delete(api, "books", 12)
    find(api, "books")
    update(api, "authors", 6, born=1991)
    find(api, "authors")

    create(api, "members", 422, name="Noor Aziz")
    member = create(api, "members", name="Noor Aziz", email="noor@mail.example")
    replace(api, "members", 3, name="Ines Costa", email="costa@mail.example", active=True)
    replace(api, "members", member, name="Noor Aziz", email="aziz@mail.example", active=True)
    show(api, "members", 3)
    delete(api, "members", 7)
    find(api, "members")

    loan = create(api, "loans", bookId=book, memberId=member, due=day("10-09"))
    create(api, "loans", bookId=11, memberId=1, due=day("10-16"))
    show(api, "loans", loan)
    update(api, "loans", 2, returned=True)
    update(api, "loans", 45, 404, returned=True)
    update_all(api, "loans", {"memberId": 2}, due=day("10-23"))
    find(api, "loans", where={"memberId": 2})
    delete(api, "loans", 8)
    show(api, "loans", 8, 404)
    count(api, "loans", returned=False)
    find(api, "loans")


def casual(api):
    for table in ("books", "authors", "members", "loans"):
        find(api, table)
    count(api, "books")
    find(api, "books", where={"genre": "crime"})
    count(api, "books", genre="crime")
    find(api, "books", where={"title": {"like": "Night"}})
    find(api, "books", where={"year": {"gt": 2015}}, include=["author"])
    find(api, "books", order="title ASC", limit=5, skip=5)
    find(api, "authors", where={"country": "Ireland"})
    find(api, "members", where={"active": True}, fields=["id", "name"])
    find(api, "loans", where={"returned": False}, include=["book", "member"])
    count(api, "loans", returned=False)
    find(api, "loans", where={"memberId": 2})
    count(api, "loans", memberId=2)
    show(api, "books", 6, include=["author"])
    show(api, "authors", 3, include=["books"])
    show(api, "members", 1, include=["loans"])

    author = create(api, "authors", name="Helen Frost", country="Canada", born=1969)
    show(api, "authors", author)
    book = create(api, "books", title="Thin Ice", genre="crime", year=2020, copies=2, authorId=author)
    show(api, "books", book)
    member = create(api, "members", name="Noor Aziz", email="noor@mail.example")
    find(api, "members")
    show(api, "loans", create(api, "loans", bookId=book, memberId=member, due=day("10-09")))
    update(api, "books", 4, copies=4)
    show(api, "books", 4)
    update(api, "authors", 6, born=1991)
    find(api, "authors")
    replace(api, "members", 3, name="Ines Costa", email="costa@mail.example", active=True)
    show(api, "members", 3)
    update(api, "loans", 2, returned=True)
    show(api, "loans", 2)
    update_all(api, "loans", {"memberId": 2}, due=day("10-23"))
    find(api, "loans")
    for table, key in (("books", 12), ("members", 7), ("loans", 8)):
        delete(api, table, key)
        find(api, table)


def reads(api):
    for genre in ("travel", "novel"):
        find(api, "books", where={"genre": genre})
    count(api, "books", genre="poetry")
    for word in ("Road", "Dragon"):
        find(api, "books", where={"title": {"like": word}})
    find(api, "books", where={"year": {"gt": 2010}}, order="title ASC")
    find(api, "books", order="year DESC", limit=4)
    find(api, "books", order="title ASC", limit=6, skip=12)
    find(api, "books", where={"genre": "poetry"}, include=["author"])
    find(api, "authors", where={"country": "Norway"})
    find(api, "members", where={"active": False}, fields=["id", "email"])
    find(api, "loans", where={"memberId": 5})
    find(api, "loans", where={"returned": True}, include=["book", "member"])
    count(api, "loans", returned=True)
    count(api, "loans", memberId=4)
    for table, key in (("books", 10), ("books", 15), ("authors", 5), ("members", 6), ("members", 2), ("loans", 9)):
        show(api, table, key)
    show(api, "books", 3, include=["author"])
    show(api, "authors", 1, include=["books"])
    show(api, "members", 4, include=["loans"])
    show(api, "members", 7, include=["loans"])


def writes(api):
    show(api, "members", create(api, "members", name="Felix Roth", email="felix@mail.example"))
    replace(api, "members", 5, name="Priya Shah", email="shah@mail.example", active=False)
    find(api, "members", where={"active": False})
    delete(api, "members", 6)
    find(api, "members")
    show(api, "books", create(api, "books", title="Over the Pass", genre="travel", year=2025, authorId=4))
    update(api, "books", 9, copies=3)
    show(api, "books", 9)
    delete(api, "books", 16)
    find(api, "books", where={"genre": "travel"})
    count(api, "books")
    create(api, "authors", name="Aino Salmi", country="Norway", born=1958)
    update(api, "authors", 2, country="Brazil")
    find(api, "authors")
    show(api, "loans", create(api, "loans", bookId=15, memberId=7, due=day("11-06")))
    update(api, "loans", 6, returned=True)
    update_all(api, "loans", {"memberId": 4}, due=day("11-13"))
    delete(api, "loans", 1)
    find(api, "loans", where={"returned": False})
    count(api, "loans", returned=True)
    show(api, "members", 1, include=["loans"])


def errors(api):
    for table, key in (("books", 40), ("authors", 19), ("members", 23), ("loans", 77)):
        show(api, table, key, 404)
    find(api, "loans", 400, include=["reader"])
    find(api, "books", 400, include=["publisher"])
    create(api, "books", 422, title="Star Maps", genre="science", authorId=2)
    create(api, "books", 422, genre="novel", year=2002, authorId=1)
    create(api, "books", 422, title="Low Tide", genre="novel", year="recent", authorId=1)
    update(api, "books", 5, 422, genre="history")
    count(api, "books")
    create(api, "members", 422, name="Hana Sato")
    create(api, "members", 422, email="anon@mail.example")
    replace(api, "members", 2, 422, name="Owen Pryce")
    show(api, "members", 2)
    create(api, "authors", 422, country="Chile", born=1950)
    create(api, "loans", 422, bookId=2, memberId=1)
    update(api, "books", 52, 404, copies=2)
    replace(api, "members", 31, 404, name="Sam Reed", email="sam@mail.example", active=True)
    delete(api, "loans", 4)
    update(api, "loans", 4, 404, returned=False)
    delete(api, "loans", 4, 404)
    delete(api, "books", 14)
    show(api, "books", 14, 404)
    delete(api, "members", 18, 404)


def tasks(api):
    # Enrol a member, and lend them the newest crime novel.
    member = create(api, "members", name="Greta Wolf", email="greta@mail.example")
    (book,) = find(api, "books", where={"genre": "crime"}, order="year DESC", limit=1)
    create(api, "loans", bookId=book["id"], memberId=member, due=day("11-20"))
    update(api, "books", book["id"], copies=book["copies"] - 1)
    show(api, "members", member, include=["loans"])
    show(api, "books", book["id"], include=["author"])

    # Take back all that one member has borrowed.
    for loan in find(api, "loans", where={"memberId": 4}, include=["book", "member"]):
        update(api, "loans", loan["id"], returned=True)
        update(api, "books", loan["bookId"], copies=loan["book"]["copies"] + 1)
    count(api, "loans", returned=False)

    # Remove the members who have left, with their loans.
    for member in find(api, "members", where={"active": False}, fields=["id", "name"]):
        for loan in find(api, "loans", where={"memberId": member["id"]}):
            delete(api, "loans", loan["id"])
        delete(api, "members", member["id"])
    find(api, "members")

    # Catalogue the first book of a new author.
    author = create(api, "authors", name="Ruth Okafor", country="Nigeria", born=1983)
    create(api, "books", title="Market Days", genre="novel", year=2026, copies=5, authorId=author)
    show(api, "authors", author, include=["books"])
    find(api, "books", where={"year": {"gt": 2021}}, order="year DESC")
    count(api, "books", genre="novel")


def all_rows(api):
    tables = ("authors", "books", "members", "loans")
    return {table: {str(row["id"]): row for row in find(api, table)} for table in tables}
