"""Consul: services, nodes, keys, intentions, policies, roles and tokens. The capture clicks through its web UI."""

from tests.applications.consul import THROWAWAY_TOKEN, Consul, rule

APPLICATION = Consul
UNKNOWN = "3d9a7c41-08be-52f6-c1a4-7e60b2f98d15"


class Screen:
    """The web UI. Each action waits for the calls that it causes."""

    def __init__(self, page, url):
        self.page, self.url = page, url

    def click(self, target):
        target.locator("visible=true").first.click()
        self.page.wait_for_timeout(1200)

    def visit(self, path):
        self.page.goto(f"{self.url}/ui/dc1/{path}")
        self.page.wait_for_timeout(2000)

    def follow(self, *names):
        for name in names:
            self.click(self.page.get_by_role("link", name=name, exact=True))

    def open(self, row):
        self.click(self.page.get_by_role("row", name=row).get_by_role("link"))

    def press(self, *names):
        for name in names:
            self.click(self.page.get_by_role("button", name=name, exact=True))

    def search(self, text):
        self.page.get_by_role("searchbox").first.fill(text)
        self.page.wait_for_timeout(600)

    def fill(self, label, text):
        self.page.get_by_label(label).locator("visible=true").first.fill(text)

    def write(self, text):
        self.click(self.page.locator(".CodeMirror-line"))
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)
        self.page.wait_for_timeout(300)

    def choose(self, position, name):
        self.click(self.page.locator(".ember-power-select-trigger:visible").nth(position))
        self.click(self.page.locator(".ember-power-select-option").get_by_text(name, exact=True))

    def delete(self):
        self.press("Delete", "Confirm Delete")


def browse(page, url):
    screen = Screen(page, url)
    screen.visit("acls/tokens")
    page.get_by_role("textbox").fill(THROWAWAY_TOKEN)
    screen.press("Save")
    for part in (_browse_catalog, _browse_keys, _browse_intentions, _browse_policies, _browse_roles, _browse_tokens):
        part(screen)
    screen.follow("Services")


def _browse_catalog(screen):
    screen.follow("Services", "shop", "Services", "ledger", "Services", "search", "Services")
    screen.search("bill")
    screen.follow("billing")
    for node in ("birch", "alder", "hazel"):
        screen.follow("Nodes")
        screen.click(screen.page.get_by_role("link", name=node))
    screen.visit("nodes/aldre")


def _browse_keys(screen):
    def create(key, value):
        screen.follow("Create")
        screen.fill("Key or folder", key)
        screen.write(value)
        screen.press("Save")

    screen.visit("kv")
    screen.follow("banner", "Key/Value", "billing", "tax", "Key/Value", "warehouse", "Key/Value")
    create("opening-hours", "9 to 17")
    screen.follow("opening-hours", "Key/Value", "shop")
    create("delivery", '{"days": 2}')
    screen.follow("theme")
    screen.write("winter")
    screen.press("Save")
    screen.follow("theme", "Key/Value", "maintenance")
    screen.write("true")
    screen.press("Save")
    create("garden/hose", "green")
    screen.follow("garden", "Key/Value", "opening-hours")
    screen.delete()
    screen.follow("shop", "flags", "coupons")
    screen.delete()
    screen.visit("kv/shop/curency/edit")


def _browse_intentions(screen):
    def create(source, destination, action, description):
        screen.follow("Create")
        screen.choose(0, source)
        screen.choose(1, destination)
        screen.click(screen.page.get_by_text(action, exact=True))
        screen.fill("Description", description)
        screen.press("Save")

    screen.visit("intentions")
    screen.open("shop cart")
    screen.press("Cancel")
    create("search", "stock", "Allow", "Shows what is in store")
    create("mailer", "cart", "Deny", "Not needed")
    create("shop", "search", "Deny", "Too slow")
    screen.visit("intentions")
    screen.open("cart stock")
    screen.fill("Description", "Holds goods for an hour")
    screen.press("Save")
    screen.open("search stock")
    screen.click(screen.page.get_by_text("Deny", exact=True))
    screen.press("Save")
    for row in ("mailer cart", "mailer billing"):
        screen.open(row)
        screen.delete()


def _browse_policies(screen):
    def create(name, description, rules):
        screen.follow("Create")
        screen.fill("Name", name)
        screen.write(rules)
        screen.fill("Description", description)
        screen.press("Save")

    screen.follow("ACL", "Policies", "services-read")
    screen.press("Cancel")
    create("garden-settings", "Edit the garden's settings", rule("key_prefix", "garden/", "write"))
    create("cart-register", "Register the cart", rule("service", "cart", "write"))
    create("nodes-read", "Nodes", rule("node_prefix", "", "read"))
    screen.visit("acls/policies")
    screen.follow("garden-settings")
    screen.write(rule("key_prefix", "garden/", "read"))
    screen.press("Save")
    screen.follow("billing-settings")
    screen.fill("Description", "Edit taxes and terms")
    screen.press("Save")
    for name in ("cart-register", "old-reports"):
        screen.follow(name)
        screen.delete()


def _browse_roles(screen):
    screen.follow("Roles", "observer")
    screen.press("Cancel")
    for name, description, policy in (
        ("gardener", "Waters the plants", "garden-settings"),
        ("auditor", "Visits once a year", "nodes-read"),
    ):
        screen.follow("Create")
        screen.fill("Name", name)
        screen.fill("Description", description)
        screen.choose(0, policy)
        screen.press("Save")
    screen.follow("accountant")
    screen.choose(0, "services-read")
    screen.press("Save")
    screen.follow("gardener")
    screen.fill("Description", "Waters and weeds")
    screen.press("Save")
    for name in ("auditor", "visitor"):
        screen.follow(name)
        screen.delete()


def _browse_tokens(screen):
    screen.follow("Tokens")
    screen.open("Barcode scanner")
    screen.press("Cancel")
    for description, position, name in (("Sprinkler timer", 0, "gardener"), ("Status page", 1, "services-read")):
        screen.follow("Create")
        screen.fill("Description", description)
        screen.choose(position, name)
        screen.press("Save")
    screen.open("Invoice job")
    screen.fill("Description", "Monthly invoice job")
    screen.press("Save")
    screen.open("Sprinkler timer")
    screen.choose(1, "nodes-read")
    screen.press("Save")
    for row in ("Status page", "Summer trial"):
        screen.open(row)
        screen.delete()


class Calls:
    """Calls in the form that the web UI gives them."""

    def __init__(self, api):
        self.api = api

    def send(self, method, path, body=None, **options):
        return self.api.call(method, f"/v1/{path}{'&' if '?' in path else '?'}dc=dc1", body, **options)

    def get(self, path, **options):
        return self.send("GET", path, **options)

    def put(self, path, body, **options):
        return self.send("PUT", path, body, **options)

    def delete(self, path, **options):
        return self.send("DELETE", path, {}, **options)

    def keys(self, folder="", **options):
        return self.api.get(f"/v1/kv/{folder}?keys&dc=dc1&separator=%2F", **options)

    def store(self, key, value, exists=False):
        headers = {"Content-Type": "application/json; charset=utf-8"}
        self.api.put(f"/v1/kv/{key}?dc=dc1{'&flags=0' if exists else ''}", content=value, headers=headers)

    def intentions(self):
        return {f"{row['SourceName']} {row['DestinationName']}": row["ID"] for row in self.get("connect/intentions")}

    def intend(self, ends, action, description, key=None, **options):
        source, destination = ends.split(" ")
        namespace = "default" if key else None
        body = {"SourceNS": namespace, "DestinationNS": namespace, "SourceName": source, "DestinationName": destination}
        body |= {"SourceType": "consul", "Action": action, "Description": description}
        if key:
            return self.put(f"connect/intentions/{key}", body, **options)
        return self.send("POST", "connect/intentions", body, **options)

    def by_name(self, kind):
        return {row["Name"]: row for row in self.get(f"acl/{kind}")}

    def tokens(self):
        return {row["Description"]: row["AccessorID"] for row in self.get("acl/tokens")}


def links(rows):
    return [{"ID": row["ID"], "Name": row["Name"]} for row in rows]


def policy(name, description, rules, **more):
    return {"Name": name, "Description": description, "Rules": rules, **more}


def role(name, description, policies=()):
    return {"Name": name, "Description": description, "Policies": links(policies), "ServiceIdentities": []}


def token(description, policies=(), roles=()):
    grants = {"Policies": links(policies), "Roles": links(roles), "ServiceIdentities": []}
    return {"Description": description, **grants, "Local": False}


def reads(api):
    ui = Calls(api)
    ui.get("internal/ui/services")
    for path in ("health/service/cart", "discovery-chain/cart", "health/service/mailer", "internal/ui/nodes"):
        ui.get(path)
    for path in ("internal/ui/node/cedar", "session/node/cedar", "internal/ui/node/elm"):
        ui.get(path)
    ui.keys()
    ui.keys("shop/flags/")
    for key in ("region", "shop/theme", "warehouse/docks"):
        ui.get(f"kv/{key}")
    intentions = ui.intentions()
    for ends in ("billing ledger", "reports *"):
        ui.get(f"connect/intentions/{intentions[ends]}")
    policies = ui.by_name("policies")
    ui.get(f"acl/policy/{policies['mailer-register']['ID']}")
    ui.get(f"acl/tokens?policy={policies['mailer-register']['ID']}")
    roles = ui.by_name("roles")
    ui.get(f"acl/role/{roles['shopkeeper']['ID']}")
    ui.get(f"acl/tokens?role={roles['shopkeeper']['ID']}")
    ui.get(f"acl/role/{roles['picker']['ID']}")
    ui.get(f"acl/token/{ui.tokens()['Wall dashboard']}")


def writes(api):
    ui = Calls(api)
    ui.store("billing/discount", "5 percent")
    ui.get("kv/billing/discount")
    ui.store("banner", "Closed for the harvest", exists=True)
    ui.get("kv/banner")
    ui.delete("kv/billing/retries")
    ui.keys("billing/")
    made = ui.intend("stock mailer", "allow", "Low stock warnings")["ID"]
    ui.get(f"connect/intentions/{made}")
    intentions = ui.intentions()
    ui.intend("shop search", "deny", "Index is rebuilding", intentions["shop search"])
    ui.get(f"connect/intentions/{intentions['shop search']}")
    ui.delete(f"connect/intentions/{intentions['cart billing']}")
    ui.intentions()
    made = ui.put("acl/policy", policy("search-register", "Register the search", rule("service", "search", "write")))
    ui.get(f"acl/policy/{made['ID']}")
    policies = ui.by_name("policies")
    changed = policy("warehouse-read", "See the docks", rule("key", "warehouse/docks", "read"), Datacenters=None)
    ui.put(f"acl/policy/{policies['warehouse-read']['ID']}", changed)
    ui.get(f"acl/policy/{policies['warehouse-read']['ID']}")
    courier = ui.put("acl/role", role("courier", "Carries parcels", [policies["warehouse-read"]]))
    ui.get(f"acl/role/{courier['ID']}")
    ui.by_name("roles")
    made = ui.put("acl/token", token("Delivery van", roles=[courier]))
    ui.get(f"acl/token/{made['AccessorID']}")
    ui.delete(f"acl/token/{ui.tokens()['Mailer agent']}")
    ui.tokens()


def errors(api):
    ui = Calls(api)
    for path in ("kv/colour", "kv/billing/vat", "internal/ui/node/willow"):
        ui.get(path, status=404)
    ui.keys("attic/", status=404)
    ui.get("health/service/bakery")
    ui.delete("kv/warehouse/shift")
    ui.get("kv/warehouse/shift", status=404)
    ui.intend("billing ledger", "deny", "Again", status=500)
    ui.intend("cart billing", "allow", None, status=500)
    ui.intend("stock cart", "allow", "No such intention", UNKNOWN, status=500)
    gone = ui.intentions()["reports *"]
    ui.delete(f"connect/intentions/{gone}")
    ui.get(f"connect/intentions/{gone}", status=404)
    ui.put("acl/policy", policy("shop-settings", "Again", rule("key", "shop/theme", "read")), status=500)
    ui.put("acl/policy", policy("mailer-register", "", rule("service", "mailer", "read")), status=500)
    ui.put("acl/policy", policy("half-written", "", 'key "banner" {'), status=500)
    policies = ui.by_name("policies")
    ui.put(f"acl/policy/{policies['warehouse-read']['ID']}", policy("services-read", "", ""), status=500)
    ui.get(f"acl/policy/{UNKNOWN}", status=403)
    ui.put("acl/role", role("picker", "Again"), status=500)
    ui.get(f"acl/role/{UNKNOWN}", status=404)
    ui.by_name("roles")
    ui.get(f"acl/token/{UNKNOWN}", status=403)
    ui.get(f"acl/tokens?role={UNKNOWN}")
    ui.by_name("policies")


def tasks(api):
    ui = Calls(api)

    # Give a new bakery its settings and a token that may edit them.
    ui.store("bakery/oven", "220")
    ui.keys()
    ui.keys("bakery/")
    grant = ui.put("acl/policy", policy("bakery-settings", "Edit the recipes", rule("key_prefix", "bakery/", "write")))
    baker = ui.put("acl/role", role("baker", "Starts at four", [grant]))
    made = ui.put("acl/token", token("Oven controller", roles=[baker]))
    ui.get(f"acl/tokens?role={baker['ID']}")
    ui.put(f"acl/token/{made['AccessorID']}", token("Oven controller, back room", [grant], [baker]))
    ui.get(f"acl/tokens?policy={grant['ID']}")

    # Retire the mailer.
    ui.get("health/service/mailer")
    retired = ui.by_name("policies")["mailer-register"]["ID"]
    (holder,) = ui.get(f"acl/tokens?policy={retired}")
    ui.delete(f"acl/policy/{retired}")
    ui.get(f"acl/token/{holder['AccessorID']}")
    ui.delete(f"acl/token/{holder['AccessorID']}")
    ui.intend("mailer *", "deny", "Retired")
    ui.intentions()

    # Rename a role, and move a setting.
    picker = ui.by_name("roles")["picker"]
    ui.put(f"acl/role/{picker['ID']}", role("packer", "Packs the boxes", picker["Policies"]))
    ui.get(f"acl/tokens?role={picker['ID']}")
    ui.get("kv/shop/page-size")
    ui.store("shop/flags/page-size", "25")
    ui.delete("kv/shop/page-size")
    ui.keys("shop/")
    ui.keys("shop/flags/")
