"""PowerDNS on SQLite, with 9 zones and their records and metadata, 5 TSIG keys and 5 autoprimaries."""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.applications.application import Application
from tests.support.ports import free_port

SCHEMA = Path("/usr/share/pdns-backend-sqlite3/schema/schema.sqlite3.sql")
SETTINGS = """\
launch=gsqlite3
gsqlite3-database=data/zones.sqlite
gsqlite3-dnssec=yes
local-address=127.0.0.1
local-port={dns_port}
socket-dir=.
security-poll-suffix=
default-soa-content=ns1.hosting.example hostmaster.@ 0 10800 3600 604800 3600
webserver-address=127.0.0.1
webserver-port={port}
api=yes
api-key={key}
"""
SERVER = "/api/v1/servers/localhost"
NAMESERVERS = ["ns1.hosting.example.", "ns2.hosting.example."]
ZONES = {
    "apple.example.": ("Native", "orchard"),
    "pear.example.": ("Native", "orchard"),
    "plum.example.": ("Master", "orchard"),
    "cherry.example.": ("Native", "market"),
    "lemon.example.": ("Master", "market"),
    "mango.example.": ("Native", ""),
    "2.0.192.in-addr.arpa.": ("Native", "network"),
}
SECONDARIES = {"fig.example.": ["192.0.2.53"], "olive.example.": ["198.51.100.53", "198.51.100.54"]}
RECORDS = {
    "apple.example.": (
        ("", "A", 3600, "192.0.2.10"),
        ("", "MX", 3600, "10 mail.apple.example."),
        ("www", "CNAME", 3600, "apple.example."),
        ("mail", "A", 3600, "192.0.2.11"),
        ("shop", "A", 300, "192.0.2.12", "192.0.2.13"),
    ),
    "pear.example.": (
        ("", "A", 3600, "192.0.2.20"),
        ("", "TXT", 3600, '"v=spf1 mx -all"'),
        ("www", "CNAME", 1800, "pear.example."),
        ("blog", "A", 600, "192.0.2.21"),
        ("blog", "AAAA", 600, "2001:db8::21"),
    ),
    "plum.example.": (
        ("", "MX", 7200, "10 mail.plum.example.", "20 mail.apple.example."),
        ("mail", "A", 7200, "192.0.2.31"),
        ("www", "A", 300, "192.0.2.30"),
    ),
    "cherry.example.": (
        ("www", "A", 3600, "198.51.100.40"),
        ("shop", "CNAME", 3600, "shop.apple.example."),
        ("test", "A", 60, "198.51.100.41"),
    ),
    "lemon.example.": (("", "A", 3600, "198.51.100.50"), ("files", "A", 900, "198.51.100.51")),
    "2.0.192.in-addr.arpa.": (("10", "PTR", 86400, "apple.example."), ("20", "PTR", 86400, "pear.example.")),
}
METADATA = (
    ("apple.example.", "ALLOW-AXFR-FROM", ["192.0.2.0/24"]),
    ("apple.example.", "X-TEAM", ["web"]),
    ("pear.example.", "X-TEAM", ["editorial"]),
    ("plum.example.", "ALLOW-AXFR-FROM", ["198.51.100.0/24", "AUTO-NS"]),
    ("plum.example.", "X-TEAM", ["mail"]),
    ("lemon.example.", "ALLOW-AXFR-FROM", ["203.0.113.7"]),
    ("cherry.example.", "X-RENEWAL", ["March"]),
)
TSIG_KEYS = {
    "transfer-east": "hmac-sha256",
    "transfer-west": "hmac-sha256",
    "dhcp": "hmac-md5",
    "certificates": "hmac-sha512",
    "backup": "hmac-sha1",
}
AUTOPRIMARIES = (
    ("192.0.2.53", "ns1.orchard.example", "orchard"),
    ("192.0.2.54", "ns2.orchard.example", "orchard"),
    ("198.51.100.53", "ns1.market.example", "market"),
    ("198.51.100.54", "ns2.market.example", "market"),
    ("203.0.113.53", "ns.harbour.example", ""),
)


def rrset(zone, label, kind, ttl, *contents):
    records = [{"content": content, "disabled": False} for content in contents]
    return {"name": f"{label}.{zone}".lstrip("."), "type": kind, "ttl": ttl, "records": records}


class PowerDNS(Application):
    program = "pdns_server"
    install = "apt-get install pdns-server=4.7.3-2 pdns-backend-sqlite3=4.7.3-2"
    usual_port = 8081
    health = SERVER

    def prepare(self):
        key = secrets.token_hex()
        self.headers = {"X-API-Key": key}
        (self.folder / "pdns.conf").write_text(SETTINGS.format(port=self.port, dns_port=free_port(), key=key))
        with closing(sqlite3.connect(self.data / "zones.sqlite")) as database:
            database.executescript(SCHEMA.read_text())

    def command(self):
        return ["--config-dir=."]

    def seed(self, api):
        for name, (kind, account) in ZONES.items():
            zone = {"name": name, "kind": kind, "account": account, "nameservers": NAMESERVERS}
            api.post(f"{SERVER}/zones", zone | {"rrsets": [rrset(name, *row) for row in RECORDS.get(name, ())]})
        for name, masters in SECONDARIES.items():
            api.post(f"{SERVER}/zones", {"name": name, "kind": "Slave", "masters": masters})
        for zone, kind, values in METADATA:
            api.post(f"{SERVER}/zones/{zone}/metadata", {"kind": kind, "metadata": values})
        for name, algorithm in TSIG_KEYS.items():
            api.post(f"{SERVER}/tsigkeys", {"name": name, "algorithm": algorithm})
        for ip, nameserver, account in AUTOPRIMARIES:
            api.post(f"{SERVER}/autoprimaries", {"ip": ip, "nameserver": nameserver, "account": account})
