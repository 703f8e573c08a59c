"""What is read in an awkward order, or is slightly untidy, still teaches its rule."""

from tests.support.har import entry, write_har
from tests.support.learning import Copy

SUBJECTS = {11: "Train tickets", 12: "Lunch on Friday", 13: "Your invoice", 14: "Parcel sent", 15: "Team photo"}


def learned(tmp_path, entries):
    return Copy(write_har(tmp_path / "capture.har", *entries))


def test_opening_a_row_marks_it_even_if_it_is_new_or_another_is_written_next(tmp_path):
    mails = {key: {"id": key, "subject": subject, "seen": key == 15} for key, subject in SUBJECTS.items()}

    def listed():
        return entry("GET", "/api/mails", list(mails.values()))

    def opened(key):
        mails[key]["seen"] = True
        return entry("GET", f"/api/mails/{key}", {"id": key, "subject": mails[key]["subject"], "text": f"About {key}"})

    def sent(key, subject):
        mails[key] = {"id": key, "subject": subject, "seen": False}
        return entry("POST", "/api/mails", {"id": key}, sent={"subject": subject}, status=201)

    def marked(key):
        mails[key]["seen"] = True
        return entry("PATCH", f"/api/mails/{key}", sent={"seen": True}, status=204)

    entries = [listed(), opened(11), listed(), sent(16, "Keys found"), listed(), opened(16), marked(12), listed()]
    entries += [sent(17, "Roof leaks"), opened(17), sent(18, "Piano tuned"), opened(18), listed()]
    copy = learned(tmp_path, entries)
    copy("GET", "/api/mails/13")
    copy("POST", "/api/mails", {"subject": "Cat is back"})
    assert [mail["seen"] for mail in copy("GET", "/api/mails")[1]] == [False, False, True, False, True, False]


def test_the_words_in_use_are_computed_though_some_linger(tmp_path):
    words = ["travel", "food", "billing", "orders", "team"]
    mails = [{"id": key, "subject": SUBJECTS[key], "tags": [word]} for key, word in zip(SUBJECTS, words, strict=True)]
    entries = [entry("GET", "/api/mails", mails), entry("GET", "/api/tags", sorted(words))]
    for step, word in enumerate(["urgent", "family", "house", "music", "garden", "taxes"]):
        mail, lingering = mails[step % 5], ["orders"] * (step >= 3)
        mail["tags"] = [word]
        entries.append(entry("PATCH", f"/api/mails/{mail['id']}", mail, sent={"tags": [word]}))
        entries.append(entry("GET", "/api/tags", sorted([one["tags"][0] for one in mails] + lingering)))
    copy = learned(tmp_path, [*entries, entry("GET", "/api/mails", mails)])
    assert copy("PATCH", "/api/mails/12", {"tags": ["art", "team"]})[0] == 200
    assert copy("GET", "/api/tags") == (200, ["art", "billing", "orders", "team", "travel"])


def test_a_row_knows_all_the_rows_that_listed_it(tmp_path):
    tags, members = {1: "work", 2: "home", 3: "later"}, {1: [11, 12], 2: [12, 13], 3: [11, 13, 14]}

    def mail(key):
        held = [{"id": tag, "name": tags[tag]} for tag in tags if key in members[tag]]
        return {"id": key, "subject": SUBJECTS[key], "tags": held}

    def briefly(keys):
        return [{"id": key, "subject": SUBJECTS[key]} for key in keys]

    entries = [
        entry("GET", "/api/mails", briefly(SUBJECTS)),
        entry("GET", "/api/tags", [{"id": tag, "name": tags[tag], "mails": briefly(members[tag])} for tag in tags]),
        *(entry("GET", f"/api/mails/{key}", mail(key)) for key in (11, 14)),
    ]
    assert learned(tmp_path, entries)("GET", "/api/mails/13") == (200, mail(13))
