"""etcd with one member, and with 18 keys, 5 leases, 5 users and 5 roles."""

from base64 import b64encode

from tests.applications.application import Application
from tests.support.ports import free_port

KEYS = {
    "/config/shop/currency": "EUR",
    "/config/shop/open": "true",
    "/config/shop/page-size": "20",
    "/config/mail/host": "mail.orchard.example",
    "/config/mail/retries": "3",
    "/config/store/degrees": "4",
    "/flags/gift-wrap": "off",
    "/flags/new-basket": "on",
    "/flags/reviews": "on",
    "/flags/vouchers": "off",
    "/services/web/1": "10.0.0.11:80",
    "/services/web/2": "10.0.0.12:80",
    "/services/web/3": "10.0.0.13:80",
    "/services/db/1": "10.0.1.5:5432",
    "/services/db/2": "10.0.1.6:5432",
    "/jobs/backup": "02:00",
    "/jobs/invoices": "06:30",
    "/jobs/stock": "18:00",
}
LEASES = (101, 102, 103, 104, 105)
USERS = {"mara": "operators", "owen": "developers", "ines": "auditors", "tom": "developers", "priya": "support"}
ROLES = ("operators", "developers", "auditors", "support", "robots")


def packed(text):
    return b64encode(text.encode()).decode()


def add_user(api, name, status=None):
    api.post("/v3/auth/user/add", {"name": name, "options": {"no_password": True}}, status=status)


class Etcd(Application):
    program = "etcd"
    install = "apt-get install etcd-server=3.4.23-4+b4"
    usual_port = 2379
    health = "/health"
    api_paths = ("/v3/",)

    def command(self):
        addresses = ["--listen-client-urls", self.url, "--advertise-client-urls", self.url]
        return ["--data-dir", "data/etcd", *addresses, "--listen-peer-urls", f"http://127.0.0.1:{free_port()}"]

    def seed(self, api):
        for key, value in KEYS.items():
            api.post("/v3/kv/put", {"key": packed(key), "value": packed(value)})
        for lease in LEASES:
            api.post("/v3/lease/grant", {"ID": lease, "TTL": 86400 + 3600 * (lease - 100)})
        for role in ROLES:
            api.post("/v3/auth/role/add", {"name": role})
        for name, role in USERS.items():
            add_user(api, name)
            api.post("/v3/auth/user/grant", {"user": name, "role": role})
