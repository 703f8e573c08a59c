"""Further probes of etcd, for its copy in examples/."""

from tests.applications.etcd import Etcd, add_user
from tests.applications.scripts.etcd import auth, delete, get, lease, put

APPLICATION = Etcd


def reads(api):
    for key in ("/config/shop/open", "/services/web/3", "/config/store/", "/services/db/2", "/flags/gift-wrap"):
        get(api, key)
    for key, limit in (("/config/", 4), ("/jobs/", 2), ("/services/web/", 3), ("/", 1), ("/flags/", 9)):
        get(api, key, limit=limit)
    for key in ("/services/", "/config/mail/", "/flags/reviews"):
        get(api, key, keys_only=True)
        get(api, key, count_only=True)
    get(api, "/config/", sort_order="DESCEND")
    get(api, "/", sort_order="DESCEND", limit=3)
    get(api, "/services/", sort_order="DESCEND", keys_only=True)
    get(api, "/config/shop/", keys_only=True, limit=1)
    for name in ("tom", "mara"):
        auth(api, "user/get", name=name)
    lease(api, "leases")
    auth(api, "user/list")
    auth(api, "role/list")


def writes(api):
    for key, value in (("/jobs/backup", "01:30"), ("/alerts/disk", "85"), ("/jobs/backup", "01:45")):
        put(api, key, value)
        get(api, key)
    delete(api, "/config/shop/")
    get(api, "/config/")
    put(api, "/config/shop/open", "false")
    get(api, "/config/shop/open")
    lease(api, "grant", ID=505, TTL=2400)
    put(api, "/locks/stock", "ines", lease=505)
    put(api, "/flags/reviews", "off", lease=102)
    get(api, "/flags/")
    lease(api, "revoke", ID=102)
    get(api, "/flags/", keys_only=True)
    lease(api, "leases")
    auth(api, "role/add", name="bakers")
    auth(api, "user/grant", user="tom", role="bakers")
    auth(api, "user/get", name="tom")
    add_user(api, "aziz")
    auth(api, "user/get", name="aziz")
    auth(api, "role/delete", role="developers")
    auth(api, "user/get", name="tom")
    get(api, "/", limit=4)


def errors(api):
    get(api, "/jobs/payroll")
    get(api, "/secrets/", count_only=True)
    delete(api, "/archive/")
    put(api, "/services/db/1", "10.0.1.9:5432", 404, lease=31)
    get(api, "/services/db/1")
    lease(api, "grant", 412, ID=105, TTL=45)
    lease(api, "revoke", ID=101)
    lease(api, "revoke", 404, ID=101)
    put(api, "/locks/till", "tom", 404, lease=101)
    get(api, "/locks/")
    lease(api, "grant", ID=101, TTL=90)
    add_user(api, "tom", 412)
    auth(api, "user/get", 412, name="greta")
    auth(api, "user/delete", 412, name="greta")
    auth(api, "user/grant", 412, user="greta", role="support")
    auth(api, "user/grant", 412, user="priya", role="divers")
    auth(api, "role/add", 412, name="robots")
    auth(api, "role/delete", role="robots")
    auth(api, "role/delete", 412, role="robots")
    auth(api, "user/grant", 412, user="mara", role="robots")
    auth(api, "user/grant", user="mara", role="operators")
    auth(api, "user/get", name="mara")
    auth(api, "role/list")
    delete(api, "/jobs/invoices")
    delete(api, "/jobs/invoices")


def tasks(api):
    # Move the web servers to another port.
    for key, value in get(api, "/services/web/").items():
        put(api, key, value.replace(":80", ":8080"))
    get(api, "/services/")

    # Pause the jobs for a while, and let the pause end.
    lease(api, "grant", ID=611, TTL=3000)
    for key in get(api, "/jobs/", keys_only=True):
        put(api, key.replace("/jobs/", "/paused/"), "yes", lease=611)
    get(api, "/paused/")
    lease(api, "revoke", ID=611)
    get(api, "/paused/", count_only=True)

    # Remove the flags that are off.
    for key, value in get(api, "/flags/").items():
        if value == "off":
            delete(api, key)
    get(api, "/flags/")

    # Make auditors of the support staff, and close their old role.
    for name in auth(api, "user/list")["users"][3:]:
        if "support" in auth(api, "user/get", name=name)["roles"]:
            auth(api, "user/grant", user=name, role="auditors")
    auth(api, "role/delete", role="support")
    auth(api, "user/get", name="priya")
    auth(api, "role/list")
    get(api, "/", count_only=True)
