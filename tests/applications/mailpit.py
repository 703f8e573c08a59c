"""Mailpit, with 12 messages under 6 tags. The oldest four are read."""

from tests.applications.application import Application
from tests.support.ports import free_port

PEOPLE = {"mara": "Mara Lindqvist", "jonas": "Jonas Weber", "lucia": "Lucía Ortega", "shop": "Corner Shop"}
MESSAGES = [
    ("shop", "mara", "Your order has shipped", "Parcel 4471 is on its way.", ["orders"]),
    ("jonas", "mara", "Lunch on Friday?", "The noodle place opens at noon.", ["team"]),
    ("shop", "lucia", "Invoice for March", "The total is 84 euros.", ["billing"]),
    ("lucia", "jonas", "Revisión del diseño", "Mañana a las diez.", ["team"]),
    ("shop", "jonas", "Reset your password", "The link lasts one hour.", ["security"]),
    ("mara", "lucia", "Train tickets", "We leave at seven from platform two.", ["travel"]),
    ("shop", "mara", "Invoice for April", "The total is 112 euros.", ["billing", "urgent"]),
    ("jonas", "lucia", "Disk almost full", "The backup server is at 94 percent.", ["urgent"]),
    ("lucia", "mara", "Holiday plans", "I am away for the first week of June.", []),
    ("shop", "lucia", "Your order is delayed", "Parcel 4502 needs two more days.", ["orders"]),
    ("mara", "jonas", "Notes from the retro", "Fewer meetings, smaller releases.", ["team"]),
    ("shop", "jonas", "Invoice for May", "The total is 59 euros.", ["billing"]),
]


def person(login):
    return {"Email": f"{login}@example.com", "Name": PEOPLE[login]}


class Mailpit(Application):
    program = "mailpit"
    install = "micromamba create -p $TOOLS/mailpit -c conda-forge mailpit=1.30.1"
    health = "/readyz"

    def command(self):
        return [
            *("--listen", f"127.0.0.1:{self.port}", "--smtp", f"127.0.0.1:{free_port()}"),
            *("--database", self.data / "mailpit.db", "--disable-version-check", "--smtp-disable-rdns"),
        ]

    def seed(self, api):
        ids = []
        for sender, recipient, subject, text, tags in MESSAGES:
            message = {"From": person(sender), "To": [person(recipient)], "Subject": subject, "Text": text}
            ids.append(api.post("/api/v1/send", message | {"Tags": tags})["ID"])
        api.put("/api/v1/messages", {"IDs": ids[:4], "Read": True})
