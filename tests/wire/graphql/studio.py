"""A small GraphQL application on graphql-core, and a recording of it."""

import base64
import json

from graphql import build_schema, graphql_sync

from tests.support.har import entry

SCHEMA = build_schema("""
    interface Named { name: String! }
    type Artist implements Named { id: ID!, name: String!, city: String!, albums(first: Int): [Album!]! }
    type Album implements Named { id: ID!, name: String!, year: Int!, mood: Mood!, artist: Artist! }
    enum Mood { CALM, LOUD }
    type TakenError { message: String! }
    union Added = Album | TakenError
    type Edge { cursor: String!, node: Album! }
    type PageInfo { hasNextPage: Boolean!, endCursor: String }
    type Albums { totalCount: Int!, edges: [Edge!]!, pageInfo: PageInfo! }
    type Edited { album: Album, errors: [String!]! }
    type Query {
        artists: [Artist!]!
        artist(id: ID!): Artist
        album(id: ID!): Album
        albums(mood: Mood, first: Int, after: String): Albums!
    }
    type Mutation {
        addAlbum(name: String!, year: Int!, mood: Mood!, artistId: ID!): Added!
        editAlbum(id: ID!, name: String, year: Int): Edited!
        dropAlbum(id: ID!): Boolean
    }
""")


def cursor(position):
    return base64.b64encode(f"pos:{position}".encode()).decode()


class Studio:
    def __init__(self):
        people = [("Nils", "Oslo"), ("Imke", "Kiel"), ("Rafa", "Vigo")]
        self._artists = [self._artist(str(n), *person) for n, person in enumerate(people, 31)]
        titles = ["Drift", "Ember", "Tides", "Static", "Hollow", "Verge", "Lumen"]
        self._albums, self._last = [], 100
        for n, title in enumerate(titles):
            self.addAlbum(None, title, 1990 + n * 7 % 23, ["CALM", "LOUD"][n % 2], str(31 + n % 3))

    def __call__(self, query, **variables):
        return json.loads(json.dumps(graphql_sync(SCHEMA, query, self, variable_values=variables).formatted))

    def _artist(self, id, name, city):
        def albums(_, first=None):
            return [album for album in self._albums if album["artist"]["id"] == id][:first]

        return {"id": id, "name": name, "city": city, "albums": albums}

    def artists(self, _):
        return self._artists

    def artist(self, _, id):
        return next((artist for artist in self._artists if artist["id"] == id), None)

    def album(self, _, id):
        if found := next((album for album in self._albums if album["id"] == id), None):
            return found
        raise LookupError(f"Album {id} does not exist")

    def albums(self, _, mood=None, first=50, after=None):
        rows = [album for album in self._albums if mood in (None, album["mood"])]
        start = int(base64.b64decode(after).partition(b":")[2]) + 1 if after else 0
        edges = [{"cursor": cursor(n), "node": row} for n, row in enumerate(rows)][start : start + first]
        info = {"hasNextPage": start + first < len(rows), "endCursor": edges[-1]["cursor"] if edges else None}
        return {"totalCount": len(rows), "edges": edges, "pageInfo": info}

    def addAlbum(self, _, name, year, mood, artistId):
        if any(album["name"] == name for album in self._albums):
            return {"__typename": "TakenError", "message": f"The name {name} is already taken"}
        self._last += 1
        album = {"id": str(self._last), "name": name, "year": year, "mood": mood, "artist": self.artist(_, artistId)}
        self._albums.append(album | {"__typename": "Album"})
        return self._albums[-1]

    def editAlbum(self, _, id, **changes):
        (album := self.album(_, id)).update(changes)
        return {"album": album, "errors": []}

    def dropAlbum(self, _, id):
        self._albums.remove(self.album(_, id))
        return True


ARTISTS = "query Artists { artists { id name city albums { id name } } }"
ARTIST = "query Artist($id: ID!) { who: artist(id: $id) { id ...Label } } fragment Label on Named { name }"
ALBUM = "query Album($id: ID!) { album(id: $id) { __typename id name mood artist { id name } } }"
PAGE = """query Page($mood: Mood, $first: Int, $after: String) { albums(mood: $mood, first: $first, after: $after) {
    totalCount edges { cursor node { id name year mood artist { id } } } pageInfo { hasNextPage endCursor } } }"""
COUNT = "query Count { albums { totalCount } }"
ADD = """mutation Add($name: String!, $year: Int!, $mood: Mood!, $by: ID!) {
    addAlbum(name: $name, year: $year, mood: $mood, artistId: $by) {
        __typename ... on Album { id name year } ... on TakenError { message } } }"""
EDIT = """mutation Edit($id: ID!, $name: String, $year: Int) {
    editAlbum(id: $id, name: $name, year: $year) { errors album { id name year } } }"""
DROP = "mutation Drop($id: ID!) { dropAlbum(id: $id) }"


def recording():
    studio, entries = Studio(), []

    def call(query, **variables):
        entries.append(entry("POST", "/gql", studio(query, **variables), sent={"query": query, "variables": variables}))

    def look():
        for query in (ARTISTS, PAGE, COUNT):
            call(query)

    look()
    for variables in ({"first": 3}, {"first": 3, "after": cursor(2)}, {"first": 3, "after": cursor(5)}):
        call(PAGE, **variables)
    call(PAGE, mood="CALM")
    call(PAGE, mood="LOUD", first=2)
    for id in ("31", "33", "9"):
        call(ARTIST, id=id)
    for id in ("101", "104", "999"):
        call(ALBUM, id=id)
    call(ALBUM)
    call("query Wrong { album(id: 101) { price } }")
    for name, year, mood, by in (
        ("Aster", 2011, "CALM", "32"),
        ("Brine", 2004, "LOUD", "33"),
        ("Tides", 1999, "CALM", "31"),
    ):
        call(ADD, name=name, year=year, mood=mood, by=by)
        look()
    for changes in (
        {"id": "102", "name": "Cinder"},
        {"id": "108", "year": 2012},
        {"id": "105", "name": "Dune", "year": 1988},
    ):
        call(EDIT, **changes)
        look()
    for id in ("103", "109"):
        call(DROP, id=id)
        call(ALBUM, id=id)
        look()
    return entries
