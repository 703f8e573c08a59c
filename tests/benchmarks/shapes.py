"""Recordings that grow in one direction each. A shape takes a size, and its bytes are about in proportion to that."""

import json
from datetime import datetime, timedelta
from functools import partial
from itertools import count, product
from random import Random

from tests.benchmarks.workbench import gitea_har
from tests.support.har import START, entry

_SYLLABLES = [start + vowel for start, vowel in product("bdfgklmnprtv", "aiou")]
_WORDS = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
Random(0).shuffle(_WORDS)


class _Draw(Random):
    def words(self, many=3):
        return " ".join(self.choices(_WORDS[:200], k=many))

    def moment(self):
        return (START - timedelta(seconds=self.randrange(10**7))).isoformat()

    def members(self, names):
        """Texts, numbers, flags and clocks in turn."""
        kinds = self.words, lambda: self.randrange(500), lambda: self.random() < 0.5, self.moment
        return {name: kinds[place % len(kinds)]() for place, name in enumerate(names)}


def _collection(path, first, made):
    """Some rows are listed, and two more are made, changed in their first member, and read."""
    rows = [{"id": number} | made() for number in range(1, first + 1)]
    yield entry("GET", path, rows)
    for number in (first + 1, first + 2):
        rows.append(row := {"id": number} | (sent := made()))
        yield entry("POST", path, row, sent=sent, status=201)
        row |= (sent := dict([next(iter(made().items()))]))
        yield entry("PATCH", f"{path}/{number}", row, sent=sent)
        yield entry("GET", f"{path}/{number}", row)
    yield entry("GET", path, rows)


def tables(size):
    draw = _Draw(0)
    for noun in _WORDS[:size]:
        yield from _collection(f"/api/{noun}s", 25, partial(draw.members, [f"{noun}_{word}" for word in _WORDS[-5:]]))


def columns(size):
    return _collection("/api/surveys", 120, partial(_Draw(0).members, _WORDS[:size]))


def rows(size, calls=10):
    """Notes and their authors: every page, then about `calls` calls on items."""
    draw, notes = _Draw(0), {}
    authors = [{"id": 100_001 + number, "login": f"author-{number}"} for number in range(8)]

    def made(number):
        title = f"Note {draw.getrandbits(32):x}"
        notes[number] = {"id": number, "title": title, "done": False, "author": draw.choice(authors)}
        return notes[number]

    for number in range(1, size + 1):
        made(number)["done"] = draw.random() < 0.3
    listed = list(notes.values())
    for offset in range(0, size, 100):
        yield entry("GET", f"/api/notes?limit=100&offset={offset}", {"notes": listed[offset:][:100], "total": size})
    for turn in range(calls // 5):
        note = made(size + 1 + turn)
        sent, path = {"title": note["title"], "author_id": note["author"]["id"]}, f"/api/notes/{note['id']}"
        yield from (entry("POST", "/api/notes", note, sent=sent, status=201), entry("GET", path, note))
        note["done"] = True
        yield from (entry("PATCH", path, note, sent={"done": True}), entry("GET", path, note))
        yield entry("GET", f"/api/notes/{(other := draw.randint(1, size))}", notes[other])


def writes(size, page=20):
    """Each write is followed by a list of the newest rows."""
    draw, numbers, parcels = _Draw(0), count(1), []
    for _ in range(size):
        parcel, roll = draw.choice(parcels[:8] or [None]), draw.random()
        if roll < 0.55 or len(parcels) < 4:
            sent = {"label": draw.words(), "contents": draw.words(10), "kilos": draw.randint(1, 30)}
            parcels.insert(0, {"id": next(numbers), "status": "packed"} | sent)
            yield entry("POST", "/api/parcels", parcels[0], sent=sent, status=201)
        elif roll < 0.9:
            parcel |= (sent := draw.choice([{"label": draw.words()}, {"status": "sent"}]))
            yield entry("PATCH", f"/api/parcels/{parcel['id']}", parcel, sent=sent)
        else:
            parcels.remove(parcel)
            yield entry("DELETE", f"/api/parcels/{parcel['id']}", status=204)
        yield entry("GET", "/api/parcels", {"parcels": parcels[:page], "count": len(parcels)})


def rereads(size):
    """Each write is followed by a list of all rows, so the bytes are the square of the writes."""
    return writes(round(size**0.5), page=None)


def nested(size):
    """Rows that hold a long list of deep objects."""
    draw = _Draw(0)

    def figure(number):
        points = [{"x": draw.randrange(800), "y": draw.randrange(600)} for _ in range(3)]
        style = {"stroke": {"width": draw.randint(1, 4), "dash": {"on": 2, "off": 1}}, "fill": draw.words(1)}
        return {"id": number, "caption": draw.words(), "points": points, "style": style}

    def drawing():
        return {"name": draw.words(), "figures": [figure(number) for number in range(1, size + 1)]}

    return _collection("/api/drawings", 1, drawing)


def polls(size):
    """One document whose readings move."""
    draw, total = _Draw(0), 0
    for tick in range(size):
        total += draw.randrange(50)
        yield entry("GET", "/api/meter", {"mode": "on", "seconds": tick, "pulses": total, "volts": draw.random()})


def feed(size):
    """One list whose rows move."""
    draw = _Draw(0)
    uploads = [{"id": number, "file": draw.words(), "sent": 0} for number in range(1, 11)]
    for _ in range(size):
        draw.choice(uploads)["sent"] += draw.randint(1, 50)
        yield entry("GET", "/api/uploads", uploads)


def settings(size):
    """One document of many members, which is saved whole."""
    draw = _Draw(0)
    document = draw.members(_WORDS[:size])
    yield entry("GET", "/api/preferences", document)
    for name in _WORDS[0], _WORDS[4]:
        document[name] = draw.words()
        yield from (
            entry("PUT", "/api/preferences", document, sent=document),
            entry("GET", "/api/preferences", document),
        )


def keyed(size):
    """Rows in an object, each under its id."""
    draw, cards = _Draw(0), {}
    for turn in range(size + 3):
        card = {"id": f"{draw.getrandbits(96):024x}", "text": draw.words(6)}
        if turn >= size:
            yield entry("GET", "/api/cards", {"sequence": list(cards), "cards": cards})
            yield entry("POST", "/api/cards", card, sent={"text": card["text"]}, status=201)
        cards[card["id"]] = card


def series(size):
    """Long lists of timed readings."""
    draw = _Draw(0)
    for since in range(1_760_000_000, 1_760_000_400, 100):
        readings = ([[since + 10 * step, f"{draw.random():.3f}"] for step in range(size)] for _ in range(20))
        lines = [{"sensor": {"room": room}, "readings": line} for room, line in zip(_WORDS, readings, strict=False)]
        yield entry("GET", f"/api/history?since={since}", {"lines": lines})


def signed(size):
    """Rows whose links are signed anew for each answer."""
    draw = _Draw(0)
    photos = [{"id": number, "caption": draw.words()} for number in range(1, size + 1)]
    for _ in range(5):
        links = (f"http://cdn.test/{p['id']}?X-Amz-Signature={draw.getrandbits(256):064x}" for p in photos)
        yield entry("GET", "/api/photos", [photo | {"link": link} for photo, link in zip(photos, links, strict=True)])


def repeats(size):
    """Gitea's capture, again every hour."""
    calls = json.loads(gitea_har().read_bytes())["log"]["entries"]
    for hours, call in product(range(size), calls):
        started = datetime.fromisoformat(call["startedDateTime"]) + timedelta(hours=hours)
        yield call | {"startedDateTime": started.isoformat()}
