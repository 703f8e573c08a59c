"""Request Tracker on SQLite, with 5 queues, 6 users of its own, 5 groups and 16 tickets."""

import base64
import subprocess
from pathlib import Path

from tests.applications.application import Application

SERVER = Path("/usr/share/request-tracker5/libexec/rt-server")
API = "/REST/2.0"
SETTINGS = """\
Set($rtname, "orchard.example");
Set($Organization, "orchard.example");
Set($Timezone, "UTC");
Set($WebDomain, "127.0.0.1");
Set($WebPort, {port});
Set($DatabaseType, "SQLite");
Set($DatabaseName, "{folder}/data/rt.sqlite");
Set($MasonDataDir, "{folder}/mason");
Set($CorrespondAddress, 'help@orchard.example');
Set($CommentAddress, 'notes@orchard.example');
Set($MailCommand, sub {{ 1 }});
Set($LogToSyslog, undef);
Set($LogToSTDERR, "warning");
Set(%GnuPG, Enable => 0);
Set(%SMIME, Enable => 0);
1;
"""
GRANT = """\
use RT -init;
RT->PrivilegedUsers->PrincipalObj->GrantRight(Right => "OwnTicket", Object => RT->System);
"""
QUEUES = {
    "Orders": "Questions from shops",
    "Repairs": "Machines and buildings",
    "Billing": "Invoices and refunds",
    "Website": "The online shop",
}
USERS = {
    "mara": ("Mara Lind", "Ashby"),
    "owen": ("Owen Price", "Newport"),
    "ines": ("Ines Duarte", "Ashby"),
    "tom": ("Tom Hale", "Elmstead"),
    "priya": ("Priya Rao", "Newport"),
    "lars": ("Lars Berg", "Foxhill"),
}
GROUPS = {
    "Office": "Orders and accounts",
    "Workshop": "Those who mend things",
    "Drivers": "Deliveries",
    "Pickers": "Seasonal staff",
    "Shop": "Behind the counter",
}
TICKETS = (
    ("Orders", "Late delivery to the canteen", "open", 50, "mara", "priya", "The van came after lunch."),
    ("Orders", "Wrong apples in the crate", "new", 30, None, "lars", "We asked for the sour ones."),
    ("Repairs", "Water pump leaks", "open", 80, "owen", "tom", "There is a puddle each morning."),
    ("Billing", "Invoice sent twice", "resolved", 20, "ines", "priya", "Which one shall we pay?"),
    ("Website", "Basket empties itself", "open", 70, "tom", "lars", "It happens on my phone."),
    ("Repairs", "Gate hinge is loose", "new", 10, None, "mara", "The north gate drags."),
    ("Orders", "Standing order for pears", "stalled", 20, "mara", "lars", "Two crates each week, please."),
    ("Billing", "Refund for broken jars", "open", 40, "ines", "lars", "Three of twelve were cracked."),
    ("Repairs", "Barn roof drips", "stalled", 60, "owen", "ines", "Above the cider press."),
    ("General", "Keys for the cold store", "resolved", 0, "tom", "owen", "We need two more."),
    ("Website", "Old prices on the jam page", "new", 30, None, "ines", "They are from last year."),
    ("Orders", "Delivery on Saturdays", "new", 10, None, "priya", "Would that be possible?"),
    ("Repairs", "Van brakes squeal", "resolved", 90, "owen", "tom", "Worst when it is wet."),
    ("Billing", "New address for invoices", "new", 10, None, "priya", "We move in March."),
    ("Orders", "Crates not collected", "open", 40, "tom", "lars", "Twenty are in our yard."),
    ("Website", "Photos load slowly", "rejected", 5, None, "mara", "Only on the train."),
)
"""A queue, a subject, a status, a priority, an owner, a requestor and a first message."""


def person(name, real_name, city):
    return {"Name": name, "RealName": real_name, "EmailAddress": f"{name}@orchard.example", "City": city}


class RT(Application):
    program = "rt-setup-database-5"
    install = (
        "apt-get install --no-install-recommends request-tracker5=5.0.3+dfsg-3~deb12u7 rt5-standalone rt5-db-sqlite"
    )
    usual_port = 8080
    health = f"{API}/rt"
    api_paths = (API,)

    def __init__(self, folder, port=None):
        super().__init__(folder, port)
        self._setup, self.executable = self.executable, self.find("perl")

    def prepare(self):
        self.headers = {"Authorization": f"Basic {base64.b64encode(b'root:password').decode()}"}  # a new RT's account
        (self.folder / "RT_SiteConfig.pm").write_text(SETTINGS.format(port=self.port, folder=self.folder))
        if not self.seeded.exists():
            command = [self._setup, "--action", "init", "--dba-password", ""]
            subprocess.run(command, env=self.environment(), stdin=subprocess.DEVNULL, capture_output=True, check=True)

    def command(self):
        return [SERVER, "--server", "Standalone", "--host", "127.0.0.1", "--port", self.port]

    def environment(self):
        return super().environment() | {
            "RT_SITE_CONFIG": str(self.folder / "RT_SiteConfig.pm"),
            "RT_SITE_CONFIG_DIR": str(self.folder / "none"),
        }

    def seed(self, api):
        for table, rows in (("queue", QUEUES), ("group", GROUPS)):
            for name, description in rows.items():
                api.post(f"{API}/{table}", {"Name": name, "Description": description})
        for name, row in USERS.items():
            api.post(f"{API}/user", person(name, *row) | {"Privileged": 1})
        grant = [self.executable, f"-I{SERVER.parents[1] / 'lib'}", "-e", GRANT]
        subprocess.run(grant, env=self.environment(), capture_output=True, check=True)
        for queue, subject, status, priority, owner, requestor, text in TICKETS:
            ticket = {"Queue": queue, "Subject": subject, "Priority": priority, "Owner": owner or "Nobody"}
            made = api.post(f"{API}/ticket", ticket | {"Requestor": f"{requestor}@orchard.example", "Content": text})
            if status != "new":
                api.put(f"{API}/ticket/{made['id']}", {"Status": status})
