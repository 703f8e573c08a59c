"""Vault: versioned entries, policies, entities and groups. conda-forge's build has no web UI, so all is scripted."""

from tests.applications.vault import IDENTITY, POLICIES, STORE, Vault, entity, group, policy

APPLICATION = Vault
ENTITY, GROUP = f"{IDENTITY}/entity", f"{IDENTITY}/group"


def folder(api, path="", status=None):
    return api.get(f"{STORE}/metadata/{path}?list=true", status=status)


def read(api, path, version=None, status=None):
    return api.get(f"{STORE}/data/{path}" + (f"?version={version}" if version else ""), status=status)


def history(api, path, status=None):
    return api.get(f"{STORE}/metadata/{path}", status=status)


def write(api, path, after, status=None, **data):
    """`after` is the version that the entry must be at, and 0 for a new one."""
    api.post(f"{STORE}/data/{path}", {"data": data, "options": {"cas": after}}, status=status)


def versions(api, action, path, *numbers, status=None):
    api.post(f"{STORE}/{action}/{path}", {"versions": numbers}, status=status)


def label(api, path, owner, keep):
    api.post(f"{STORE}/metadata/{path}", {"custom_metadata": {"owner": owner}, "max_versions": keep})


def listed(api, kind):
    """The address of each entity or group, by its name."""
    rows = api.get(f"{kind}/id?list=true")["data"]["key_info"]
    return {row["name"]: f"{kind}/id/{key}" for key, row in rows.items()}


def create(api, kind, body):
    return f"{kind}/id/{api.post(kind, body)['data']['id']}"


def ids(*addresses):
    return [address.rpartition("/")[2] for address in addresses]


def capture(api):
    api.get("/v1/sys/health")
    api.get("/v1/sys/mounts")
    _capture_entries(api)
    _capture_policies(api)
    _capture_identities(api)


def _capture_entries(api):
    for path in ("", "shop/", "depot/", "depot/vans/"):
        folder(api, path)
    for path in ("shop/database", "shop/mailer", "depot/scanner", "depot/vans/north", "motto"):
        read(api, path)
    history(api, "shop/database")
    read(api, "shop/database", 1)
    history(api, "depot/scanner")
    read(api, "depot/scanner", 2)
    read(api, "shop/databse", status=404)
    folder(api, "garden/", 404)

    write(api, "shop/images", 0, host="pine", bucket="photos")
    read(api, "shop/images")
    folder(api, "shop/")
    write(api, "field/pump", 0, litres="900")
    folder(api)
    write(api, "shop/mailer", 0, 400, host="birch", sender="news")
    write(api, "shop/mailer", 1, host="birch", sender="news")
    read(api, "shop/mailer")
    write(api, "shop/images", 1, host="pine", bucket="thumbnails")
    label(api, "shop/images", "olu", 5)
    history(api, "shop/images")
    label(api, "depot/scanner", "tomas", 8)

    api.delete(f"{STORE}/data/depot/scanner")
    read(api, "depot/scanner", status=404)
    history(api, "depot/scanner")
    versions(api, "undelete", "depot/scanner", 3)
    read(api, "depot/scanner")
    api.delete(f"{STORE}/data/motto")
    versions(api, "destroy", "shop/database", status=400)
    versions(api, "destroy", "shop/database", 1)
    history(api, "shop/database")
    api.delete(f"{STORE}/metadata/depot/vans/north")
    folder(api, "depot/vans/")
    api.delete(f"{STORE}/metadata/field/pump")
    history(api, "field/pump", 404)
    folder(api)


def _capture_policies(api):
    api.get(f"{POLICIES}?list=true")
    for name in ("shop-read", "depot-read"):
        api.get(f"{POLICIES}/{name}")
    api.put(f"{POLICIES}/field-read", {"policy": ""}, status=400)
    api.put(f"{POLICIES}/field-read", policy("field", "read"))
    api.get(f"{POLICIES}/field-read")
    api.put(f"{POLICIES}/depot-write", policy("depot", "create", "update"))
    api.put(f"{POLICIES}/shop-read", policy("shop", "read", "list"))
    api.get(f"{POLICIES}/shop-read")
    api.delete(f"{POLICIES}/default", status=400)
    api.delete(f"{POLICIES}/field-read")
    api.get(f"{POLICIES}/field-read", status=404)
    api.get(f"{POLICIES}?list=true")


def _capture_identities(api):
    people = listed(api, ENTITY)
    for name in ("ines", "mara"):
        api.get(people[name])
    api.get(f"{ENTITY}/name/petra")
    api.get(f"{ENTITY}/name/peter", status=404)
    noor = create(api, ENTITY, entity("noor", "shop", ["shop-read"]))
    api.get(noor)
    karl = create(api, ENTITY, entity("karl", "depot"))
    api.post(karl, entity("mara", "depot"), status=400)
    api.post(karl, entity("carl", "field", ["depot-write"]))
    api.get(karl)
    api.post(people["sven"], {"disabled": True})
    api.get(f"{ENTITY}/name/sven")

    groups = listed(api, GROUP)
    api.get(groups["drivers"])
    api.get(f"{GROUP}/name/clerks")
    packers = create(api, GROUP, group("packers", ["depot-write"], ids(karl)))
    api.get(packers)
    create(api, GROUP, group("buyers", ["shop-read"], []))
    api.post(groups["clerks"], group("clerks", ["office-read", "shop-read"], ids(people["petra"], noor)))
    api.get(groups["clerks"])
    api.get(noor)
    api.delete(packers)
    api.get(packers, status=404)
    listed(api, GROUP)
    api.delete(karl)
    api.delete(people["sven"])
    api.get(people["sven"], status=404)
    listed(api, ENTITY)


def reads(api):
    for path in ("office/", "depot/vans/"):
        folder(api, path)
    for path in ("shop/payments", "depot/printer", "office/wifi", "depot/vans/south", "shop/search"):
        read(api, path)
    for path, version in (("shop/payments", 1), ("depot/cold-room", 2), ("depot/scanner", 1)):
        read(api, path, version)
    for path in ("depot/cold-room", "office/wifi", "shop/mailer"):
        history(api, path)
    for name in ("shop-write", "summer-staff", "office-read"):
        api.get(f"{POLICIES}/{name}")
    people, groups = listed(api, ENTITY), listed(api, GROUP)
    for address in (people["olu"], people["zaid"], people["petra"], groups["developers"]):
        api.get(address)
    for path in ("entity/name/ines", "entity/name/yuki", "group/name/drivers"):
        api.get(f"{IDENTITY}/{path}")


def writes(api):
    write(api, "office/phones", 0, lines="3", host="larch")
    read(api, "office/phones")
    folder(api, "office/")
    write(api, "depot/cold-room", 2, degrees="2")
    read(api, "depot/cold-room")
    label(api, "shop/search", "yuki", 4)
    history(api, "shop/search")
    api.delete(f"{STORE}/metadata/shop/payments")
    folder(api, "shop/")
    api.put(f"{POLICIES}/office-write", policy("office", "update"))
    api.get(f"{POLICIES}/office-write")
    api.delete(f"{POLICIES}/summer-staff")
    api.get(f"{POLICIES}?list=true")
    people = listed(api, ENTITY)
    api.get(create(api, ENTITY, entity("lena", "office", ["office-write"])))
    api.post(people["yuki"], entity("yukiko", "office", ["office-read"]))
    api.get(people["yuki"])
    api.delete(people["zaid"])
    listed(api, ENTITY)
    api.get(create(api, GROUP, group("tasters", ["shop-read"], ids(people["sven"]))))
    api.delete(listed(api, GROUP)["visitors"])
    listed(api, GROUP)


def errors(api):
    read(api, "office/printer", status=404)
    read(api, "shop/search", 4, 404)
    history(api, "depot/gate", 404)
    folder(api, "cellar/", 404)
    write(api, "office/wifi", 0, 400, network="guests")
    write(api, "shop/payments", 1, 400, currency="SEK")
    read(api, "shop/payments")
    versions(api, "destroy", "depot/cold-room", status=400)
    api.delete(f"{STORE}/data/depot/printer")
    read(api, "depot/printer", status=404)
    api.delete(f"{STORE}/metadata/office/calendar")
    read(api, "office/calendar", status=404)
    api.get(f"{POLICIES}/cellar-read", status=404)
    api.put(f"{POLICIES}/cellar-read", {"policy": ""}, status=400)
    api.delete(f"{POLICIES}/office-read")
    api.get(f"{POLICIES}/office-read", status=404)
    api.get(f"{ENTITY}/name/bruno", status=404)
    api.get(f"{GROUP}/name/pilots", status=404)
    people = listed(api, ENTITY)
    api.post(people["olu"], entity("ines", "shop"), status=400)
    api.get(people["olu"])
    api.delete(people["yuki"])
    api.get(people["yuki"], status=404)
    api.get(f"{ENTITY}/name/yuki", status=404)
    api.get(f"{GROUP}/id/3f0c1b7e-52aa-9d14-6e08-b7a1c94d20f5", status=404)


def tasks(api):
    # Go back to an entry's first values, and destroy the version between.
    latest = history(api, "shop/payments")["data"]["current_version"]
    write(api, "shop/payments", latest, **read(api, "shop/payments", 1)["data"]["data"])
    versions(api, "destroy", "shop/payments", latest)
    history(api, "shop/payments")

    # Move an entry to another folder.
    write(api, "depot/calendar", 0, **read(api, "office/calendar")["data"]["data"])
    api.delete(f"{STORE}/metadata/office/calendar")
    folder(api, "depot/")

    # Delete an entry by mistake, and bring it back.
    api.delete(f"{STORE}/data/depot/cold-room")
    versions(api, "undelete", "depot/cold-room", 2)
    read(api, "depot/cold-room")

    # Give a new colleague a group with a policy of its own.
    api.put(f"{POLICIES}/vans-write", policy("depot/vans", "read", "update"))
    rosa = create(api, ENTITY, entity("rosa", "depot"))
    planners = create(api, GROUP, group("planners", ["vans-write"], ids(rosa)))
    api.get(rosa)
    api.get(f"{GROUP}/name/planners")

    # See a colleague off.
    found = api.get(f"{ENTITY}/name/zaid")["data"]
    api.post(f"{ENTITY}/id/{found['id']}", {"disabled": True})
    api.get(f"{ENTITY}/id/{found['id']}")
    api.delete(f"{POLICIES}/{found['policies'][0]}")
    api.get(f"{POLICIES}?list=true")
    api.post(planners, group("planners", ["vans-write", "depot-read"], ids(rosa)))
    api.get(planners)
