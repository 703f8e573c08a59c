"""etcd: keys, leases, users and roles, through its JSON gateway. All is scripted."""

from base64 import b64decode

from tests.applications.etcd import USERS, Etcd, add_user, packed

APPLICATION = Etcd


def span(key):
    """One key, or all under it if it ends with a slash."""
    return {"key": packed(key)} | ({"range_end": packed(f"{key[:-1]}0")} if key.endswith("/") else {})


def get(api, key, status=None, **options):
    rows = api.post("/v3/kv/range", span(key) | options, status=status).get("kvs", ())
    return {b64decode(row["key"]).decode(): b64decode(row.get("value", "")).decode() for row in rows}


def put(api, key, value, status=None, **options):
    api.post("/v3/kv/put", {"key": packed(key), "value": packed(value), **options}, status=status)


def delete(api, key):
    api.post("/v3/kv/deleterange", span(key))


def lease(api, action, status=None, **body):
    api.post(f"/v3/lease/{action}", body, status=status)


def auth(api, action, status=None, **body):
    return api.post(f"/v3/auth/{action}", body, status=status)


def capture(api):
    for key in ("/", "/config/", "/services/web/", "/flags/reviews", "/jobs/backup"):
        get(api, key)
    get(api, "/", limit=5)
    get(api, "/config/", limit=2)
    get(api, "/flags/", keys_only=True)
    get(api, "/services/", count_only=True)
    get(api, "/jobs/", sort_order="DESCEND")
    lease(api, "leases")
    auth(api, "role/list")
    auth(api, "user/list")
    for name in USERS:
        auth(api, "user/get", name=name)
    for key, value in (
        ("/flags/dark-mode", "off"),
        ("/jobs/newsletter", "09:15"),
        ("/config/shop/page-size", "50"),
        ("/flags/vouchers", "on"),
    ):
        put(api, key, value)
        get(api, key)
        get(api, f"{key.rpartition('/')[0]}/")
    for key in ("/jobs/stock", "/flags/gift-wrap", "/services/db/"):
        delete(api, key)
        get(api, "/")
    for number, seconds, key, value in (
        (201, 600, "/services/web/4", "10.0.0.14:80"),
        (202, 900, "/services/mail/1", "10.0.2.1:25"),
    ):
        lease(api, "grant", ID=number, TTL=seconds)
        put(api, key, value, lease=number)
        get(api, key)
    for number in (201, 103):
        lease(api, "leases")
        lease(api, "revoke", ID=number)
    lease(api, "leases")
    get(api, "/services/")
    for name, role in (("lars", "drivers"), ("yuki", "cooks")):
        add_user(api, name)
        auth(api, "role/add", name=role)
        auth(api, "user/grant", user=name, role=role)
        auth(api, "user/get", name=name)
    auth(api, "user/list")
    auth(api, "role/list")
    for name, role in (("tom", "robots"), ("yuki", "cooks")):
        auth(api, "user/delete", name=name)
        auth(api, "role/delete", role=role)
        auth(api, "user/list")
        auth(api, "role/list")
    get(api, "/jobs/stock")
    put(api, "/jobs/late", "23:00", 404, lease=999)
    add_user(api, "mara", 412)
    auth(api, "user/get", 412, name="tom")
    auth(api, "user/grant", 412, user="owen", role="pilots")
    auth(api, "role/add", 412, name="drivers")
    lease(api, "grant", 412, ID=101, TTL=60)


def reads(api):
    for key in ("/config/mail/host", "/services/db/", "/flags/", "/jobs/invoices", "/config/shop/", "/services/web/2"):
        get(api, key)
    for name in ("priya", "owen", "ines"):
        auth(api, "user/get", name=name)
    for key, limit in (("/services/", 3), ("/flags/", 1), ("/", 12)):
        get(api, key, limit=limit)
    for key in ("/config/", "/jobs/"):
        get(api, key, keys_only=True)
        get(api, key, count_only=True)
    get(api, "/services/web/", sort_order="DESCEND")
    get(api, "/flags/", sort_order="DESCEND", limit=2)
    for key in ("/config/store/degrees", "/config/mail/", "/flags/new-basket", "/services/", "/jobs/"):
        get(api, key)
    auth(api, "role/list")
    auth(api, "user/list")


def writes(api):
    for key, value in (("/config/mail/retries", "5"), ("/config/mail/port", "587"), ("/config/mail/retries", "8")):
        put(api, key, value)
        get(api, key)
    get(api, "/config/mail/")
    delete(api, "/services/web/2")
    get(api, "/services/web/")
    delete(api, "/flags/")
    get(api, "/", count_only=True)
    lease(api, "grant", ID=310, TTL=1200)
    put(api, "/jobs/import", "running", lease=310)
    get(api, "/jobs/")
    lease(api, "revoke", ID=105)
    auth(api, "role/add", name="pickers")
    auth(api, "role/list")
    add_user(api, "nadia")
    auth(api, "user/grant", user="nadia", role="support")
    auth(api, "user/get", name="nadia")
    auth(api, "user/delete", name="ines")
    auth(api, "user/list")
    auth(api, "role/delete", role="auditors")
    auth(api, "role/list")
    get(api, "/")


def errors(api):
    get(api, "/flags/sale")
    get(api, "/queues/")
    delete(api, "/jobs/cleaning")
    put(api, "/flags/sale", "on", 404, lease=777)
    get(api, "/flags/")
    lease(api, "revoke", 404, ID=640)
    lease(api, "grant", 412, ID=102, TTL=300)
    lease(api, "revoke", ID=104)
    put(api, "/jobs/backup", "03:00", 404, lease=104)
    get(api, "/jobs/backup")
    auth(api, "user/get", 412, name="colm")
    add_user(api, "priya", 412)
    auth(api, "role/add", 412, name="support")
    auth(api, "user/grant", 412, user="ines", role="sailors")
    auth(api, "user/grant", 412, user="edith", role="robots")
    auth(api, "user/get", name="ines")
    auth(api, "user/delete", name="owen")
    auth(api, "user/delete", 412, name="owen")
    auth(api, "user/get", 412, name="owen")
    auth(api, "role/delete", 412, role="guests")
    auth(api, "user/list")
    delete(api, "/config/store/degrees")
    delete(api, "/config/store/degrees")
    get(api, "/config/store/degrees")
    get(api, "/config/", count_only=True)


def tasks(api):
    # Turn on each flag that is off.
    for key, value in get(api, "/flags/").items():
        if value == "off":
            put(api, key, "on")
    get(api, "/flags/")

    # Move the mail settings.
    for key, value in get(api, "/config/mail/").items():
        put(api, key.replace("/mail/", "/post/"), value)
    delete(api, "/config/mail/")
    get(api, "/config/")

    # Announce a server under a lease, and withdraw it.
    lease(api, "grant", ID=420, TTL=1800)
    put(api, "/services/db/3", "10.0.1.7:5432", lease=420)
    get(api, "/services/db/")
    lease(api, "revoke", ID=420)
    get(api, "/services/db/")

    # Give a newcomer the roles of someone who leaves, and a new one.
    roles = auth(api, "user/get", name="mara")["roles"]
    add_user(api, "sigrid")
    auth(api, "role/add", name="releasers")
    for role in (*roles, "releasers"):
        auth(api, "user/grant", user="sigrid", role=role)
    auth(api, "user/delete", name="mara")
    auth(api, "user/get", name="sigrid")
    auth(api, "user/list")
    auth(api, "role/list")
