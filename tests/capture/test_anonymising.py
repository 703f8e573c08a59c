"""With `anonymise`, no person is left in a build, and the copy behaves as before."""

import hashlib
import json
import re
import unicodedata
from urllib.parse import quote

import pytest

import reapipe
from tests.support.commands import contents, doit, invoke, start
from tests.support.har import entry, write_har
from tests.support.processes import call_tool

NAMES = [
    ("Anna", "Berg"), ("Ann", "Okafor"), ("Arno", "Brandt"), ("Adam", "Bergman"), ("Renée", "Dubois"),
    ("Martin", "Quill"), ("Marta", "Olsen"), ("Mark", "Osei"), ("Joanna", "Tanaka"),
]  # fmt: skip
REAL = re.compile(r"\b(anna?|arno|adam|ren[eé]e|mart(in|a)|joanna|berg|okafor|brandt|dubois|quill|osei|tanaka)\b", re.I)


def person(number, first, last):
    login = first.lower().replace("é", "e")
    email, phone = f"{login}.{last.lower()}@shop.test", f"+1 415 555 0{190 - 7 * number}"
    return {"id": number, "login": login, "name": f"{first} {last}", "email": email, "phone": phone}


PEOPLE = [person(number, *name) for number, name in enumerate(NAMES, 1)]
PEOPLE.append({"id": 10, "login": "admin", "name": "Admin", "email": "admin@shop.test", "phone": None})


def by(member):
    return entry("GET", f"/api/users?sort={member}", sorted(PEOPLE, key=lambda row: row[member]))


def search(term):
    return entry("GET", f"/api/users?q={term}", [row for row in PEOPLE if term in row["name"].lower()])


def addressed(row):
    return entry("GET", f"/api/users?email={quote(row['email'])}", [row])


def item(row):
    return entry("GET", f"/api/users/{row['login']}", row)


CALLS = [
    entry("GET", "/api/users", PEOPLE),
    *map(by, ("name", "login", "email")),
    *map(search, ("mart", "berg", "oka")),
    *map(addressed, PEOPLE[:2]),
    *map(item, PEOPLE[:3]),
]
PROBE = [item(PEOPLE[4]), addressed(PEOPLE[6]), *map(search, ("tana", "quill", "bra")), by("name"), by("email")]


def answers(capture):
    return [record.response.body.value for record in capture.records]


def test_a_person_has_one_stand_in_in_every_spelling(read):
    def mentions(row):
        first, last = row["name"].split()
        digits = row["phone"].replace(" ", "")
        return {
            "note": f"Ask {first} {last.upper()} <{row['email']}>, or call ({digits[2:5]}) {digits[5:8]}-{digits[8:]}.",
            "link": f"/u/{row['login']}-{last.lower()}?to={quote(row['email'])}&n={quote(row['name'] + digits)}",
            "json": json.dumps({"by": f"\n{row['name']}"}, ensure_ascii=row is real),
            "picture": hashlib.md5(row["email"].encode()).hexdigest(),
            "seen": {row["email"]: 1, row["login"]: 2},
        }

    real = PEOPLE[4]
    row, others = answers(read(item(real), entry("GET", "/api/notes", mentions(real)), anonymise=True))
    assert all(row[member] != real[member] for member in ("login", "name", "email", "phone"))
    assert re.fullmatch(
        r"R\w{4} D\w{5} r\w{4}\.d\w{5}@shop\.test \+1 415 \d{3} \d{4}", "{name} {email} {phone}".format(**row)
    )
    assert others == mentions(row)


def test_stand_ins_sort_as_the_people_do(read):
    rows = answers(read(*CALLS, anonymise=True))[0][:-1]
    for member in ("login", "name", "email", "phone"):
        ours, theirs = (sorted(people, key=lambda row: row[member]) for people in (rows, PEOPLE[:-1]))
        assert [row["id"] for row in ours] == [row["id"] for row in theirs]


@pytest.mark.parametrize("terms", [["ta"], ["na", "an"], ["rg"], ["ko", "ke", "ti", "mi", "ve", "gu", "pe", "zz"]])
def test_a_search_finds_the_same_people_among_the_stand_ins(read, terms):
    everyone, *searches = read(CALLS[0], *map(search, terms), anonymise=True).records
    assert not REAL.search(str(everyone.response.body.value))
    for each in searches:
        ((_, term),) = each.request.query
        assert [row for row in everyone.response.body.value if term in row["name"].lower()] == each.response.body.value


def test_a_stand_in_does_not_come_from_the_name(read):
    one, other = (read(entry("GET", "/a", {"last_name": name}), anonymise=True) for name in ("Brandt", "Breyer"))
    assert answers(one)[0]["last_name"][:2] == answers(other)[0]["last_name"][:2] != "Br"


@pytest.mark.parametrize(
    ("answer", "gone"),
    [
        ({"note": "write to k7@a.test or a@b.test"}, "k7@|a@b"),
        ({"note": "Call +44 20 7946 0958 or 415-555-0134"}, "7946|0134"),
        ({"mobile": 4155550134, "phones": [{"number": "030 901820"}]}, "5550134|901820"),
        ({"from": "Ngozi Adeyemi <n@a.test>"}, "Ngozi|Adeyemi"),
        ({"customerName": "Siobhán O'Leary", "created_by": "tkowalski"}, "Siobh|Leary|kowalski"),
        ({"author": {"name": "佐藤 健二"}, "text": "佐藤さんへ"}, "佐藤|健二"),
        ({"config": json.dumps({"owner": {"name": "Ngozi Adeyemi"}})}, "Ngozi|Adeyemi"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_people_are_found_by_form_and_by_member(read, answer, gone):
    assert not re.search(gone, str(answers(read(entry("GET", "/a", answer), anonymise=True))))


@pytest.mark.parametrize("at", ["&#64;", "&#064;", "&#x40;", "&commat;", "%40", "%2540", "\\u0040"])
def test_an_address_that_is_only_ever_escaped_is_replaced(read, at):
    (answer,) = answers(read(entry("GET", "/a", {"note": f"zelda{at}acme.test"}), anonymise=True))
    assert re.fullmatch(rf"z(?!elda)[a-z]{{4}}{re.escape(at)}acme\.test", answer["note"])


def test_a_name_in_any_script_keeps_its_initial_length_case_script_and_order(read):
    def outline(name):
        return name[0], [(letter.isupper(), unicodedata.name(letter).split()[0]) for letter in name]

    names = sorted(
        [
            "Дмитрий",
            "Дарья",
            "ВОЛКОВ",
            "Émile",
            "Łukasz",
            "Michał",
            "Michaś",
            "Michael",
            "İpek",
            "Σοφία",
            "محمد",
            "דוד",
            "佐藤",
            "さくら",
            "민준",
        ]
    )
    (rows,) = answers(read(entry("GET", "/a", [{"first_name": name} for name in names]), anonymise=True))
    new = [row["first_name"] for row in rows]
    assert set(new).isdisjoint(names)
    assert list(map(outline, new)) == list(map(outline, names))
    assert new == sorted(new)


def test_what_is_no_person_stays(read):
    other = {
        "id": "3ba26148-abe4-10d2-aa5b-d722975284e0",
        "name": "Blue Kettle",
        "price": 4155550134,
        "note": "please mark the price",
        "at": "2026-01-01T10:00:00+01:00",
        "remote": "git@git.test:shop/a.git",
        "icon": "logo@2x.png",
    }
    users = [{"id": 1, "first_name": "Mark", "last_name": "Price"}, {"id": 2, "first_name": "Abe"}]
    assert answers(read(entry("GET", "/products/1", other), entry("GET", "/u", users), anonymise=True))[0] == other


@pytest.mark.integration
def test_a_build_holds_no_one_and_agrees_with_probes_of_the_real_application(tmp_path):
    write_har(tmp_path / "shop.har", *CALLS)
    write_har(tmp_path / "probe.har", *PROBE)
    invoke("build", "shop.har", "out/bundle", "--anonymise", "--cache", "out/cache", cwd=tmp_path)
    invoke("report", "out/bundle", "--probe", "probe.har", "-o", "out/report.html", cwd=tmp_path)
    files = [path for path in (tmp_path / "out").rglob("*") if path.suffix in (".json", ".html")]
    assert [path.name for path in files if re.search("(?i)okafor|dubois|tanaka|555 0183", path.read_text())] == []
    invoke("check", "out/bundle", "--at-least", "100", cwd=tmp_path)
    for source in (["shop.har", "--anonymise", "--cache", "out/cache"], ["out/bundle"]):
        invoke("compare", *source, "--probe", "probe.har", "--at-least", "100", cwd=tmp_path)


def test_a_probe_that_searches_for_an_address_finds_its_stand_in(tmp_path):
    senders = [("news", "newsletter"), ("sales", "offer"), ("news", "newsletter"), ("jobs", "offer")]
    mail = [{"id": n, "from": f"{local}@shop.test", "tag": tag} for n, (local, tag) in enumerate(senders, 1)]

    def sent_by(term):
        return entry("GET", f"/api/mail?q={term}", [row for row in mail if term in row["from"]])

    write_har(tmp_path / "shop.har", entry("GET", "/api/mail", mail), sent_by("sales"), sent_by("jobs"))
    write_har(tmp_path / "probe.har", sent_by("news"))
    (probe,) = invoke("compare", "shop.har", "--anonymise", "--probe", "probe.har", "--json", cwd=tmp_path).json[
        "probes"
    ]
    assert [step["differences"] for step in probe["steps"]] == [[]]


def test_a_probe_keeps_its_ids_where_only_the_bundle_is_at_hand(tmp_path):
    old, new = ({"run": hashlib.md5(seed).hexdigest(), "by": "ann@shop.test"} for seed in (b"1", b"2"))
    write_har(tmp_path / "shop.har", entry("GET", "/api/latest", old))
    write_har(tmp_path / "probe.har", entry("GET", "/api/latest", new))
    invoke("build", "shop.har", "bundle", "--anonymise", cwd=tmp_path)
    (probe,) = invoke("compare", "bundle", "probe.har", "--json", cwd=tmp_path).json["probes"]
    assert [(d["pointer"], d["application"]) for d in probe["steps"][0]["differences"]] == [("/run", f'"{new["run"]}"')]


def test_python_and_pipeline_files_take_the_option_and_the_cache_tells_it_apart(tmp_path):
    path = write_har(tmp_path / "pipelines" / "shop.har", *CALLS[:1])
    plain, hidden = (
        reapipe.load(path, anonymise=anonymise, cache=tmp_path / "cache").start().call("get_users", {}).body
        for anonymise in (False, True)
    )
    assert plain == PEOPLE
    assert not REAL.search(str(hidden))
    (tmp_path / "pipelines" / "all.toml").write_text(
        '[[environment]]\nname = "shop"\ncapture = "shop.har"\nanonymise = true\n'
    )
    printed = invoke("inspect", "shop", "--json", cwd=tmp_path).json
    assert printed["result"]["records"][0]["response"]["body"]["value"] == hidden


@pytest.fixture(scope="module")
def plain_bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    invoke("build", write_har(folder / "shop.har", *CALLS[:1]), "bundle", cwd=folder)
    return folder / "bundle"


def test_a_bundle_cannot_be_anonymised_afterwards(plain_bundle):
    with pytest.raises(reapipe.Refusal, match="without --anonymise"):
        reapipe.load(plain_bundle, anonymise=True)


@pytest.mark.parametrize(
    "words",
    [
        "serve --stdio", "check", "coverage", "explain", "tasks", "report", "compare --probe shop.har",
        "eval --model m --base-url http://127.0.0.1:9 --out out",
    ],
)  # fmt: skip
def test_no_command_takes_the_flag_and_shows_the_people_of_a_bundle(plain_bundle, words):
    done = invoke(*words.split(), "bundle", "--anonymise", cwd=plain_bundle.parent, status=1)
    assert "was built without --anonymise" in done.stderr


def test_a_manifest_is_exported_with_the_flag_that_it_was_made_with(tmp_path):
    write_har(tmp_path / "shop.har", *CALLS[:1])
    (tmp_path / "manifest.json").write_text(
        invoke("manifest", "shop.har", "--anonymise", "--json", cwd=tmp_path).stdout
    )
    invoke("export", "manifest.json", "bundle", "--evidence", "shop.har", "--anonymise", cwd=tmp_path)
    assert not REAL.search(str(reapipe.load(tmp_path / "bundle").start().call("get_users", {}).body))


@pytest.mark.integration
def test_doit_takes_it_as_a_variable(tmp_path):
    invoke("init", cwd=tmp_path)
    write_har(tmp_path / "pipelines/shop.har", *CALLS[:1])
    for answer, is_real in (("yes", False), ("no", True)):
        doit("build", f"anonymise={answer}", cwd=tmp_path)
        assert (b"Okafor" in b"".join(contents(tmp_path / "build").values())) is is_real


@pytest.mark.integration
def test_a_capture_is_served_with_stand_ins(tmp_path):
    write_har(tmp_path / "shop.har", *CALLS[:1])
    with start("reapipe", "serve", "shop.har", "--anonymise", "--port", 0, cwd=tmp_path) as server:
        try:
            url = next(json.loads(line)["url"] for line in server.stderr if "listening" in line)
            answer = str(call_tool(url.removesuffix("/mcp"), "get_users")["body"])
        finally:
            server.kill()
    assert "@shop.test" in answer
    assert not REAL.search(answer)


def test_new_ids_are_drawn_alike_with_and_without_stand_ins(tmp_path):
    notes = [{"id": f"7f3k9q2m{n}x8b4v6c1z", "by": row["email"]} for n, row in enumerate(PEOPLE[:3])]
    made = (entry("POST", "/api/notes", note, sent={"by": note["by"]}, status=201) for note in notes[1:])
    path = write_har(
        tmp_path / "notes.har", entry("GET", "/api/notes", notes[:1]), *made, entry("GET", "/api/notes", notes)
    )
    episodes = (reapipe.load(path, anonymise=anonymise).start() for anonymise in (False, True))
    one, other = (episode.call("post_notes", {"body": {"by": "x@shop.test"}}).body["id"] for episode in episodes)
    assert one == other not in str(notes)
