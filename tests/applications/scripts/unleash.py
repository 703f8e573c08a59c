"""Unleash: flags with their strategies and tags, segments, context fields and tag types. The capture is clicked."""

import re
from urllib.parse import urlencode

from tests.applications.unleash import ADMIN, FLAGS, PASSWORD, PROJECT, Unleash, constraint, rollout, tag
from tests.applications.visitor import Visitor

APPLICATION = Unleash


class Admin(Visitor):
    def sign_in(self):
        self.go("/login")
        self.fill("Email", "admin")
        self.fill("Password", PASSWORD)
        self.press("Sign in")
        self.go("/personal")  # or the page may keep an error from before
        self.press("Configure")

    def section(self, name):
        self.click(self.page.get_by_role("link", name=name, exact=True).first)

    def project(self):
        self.section("Projects")
        self.click(self.page.locator("main a[href='/projects/default']").first)

    def flag(self, name):
        self.project()
        self.choose("link", name)

    def confirm(self, name):
        self.press(name, self.page.get_by_role("dialog"))

    def act(self, action, within=None):
        for _ in range(3):  # a click that closes a notice does nothing else
            if not self.page.get_by_role("menuitem", name=action).count():
                self.press("Feature flag actions", within)
        self.choose("menuitem", action)

    def new_flag(self, name, description, kind=None):
        self.project()
        self.press("New feature flag")
        self.fill(re.compile("name", re.IGNORECASE), name)
        self.fill("description", description)
        if kind:
            self.confirm("Release")
            self.click(self.page.locator(".MuiPopover-root").get_by_text(kind, exact=True))
        self.confirm("Create")
        for answer in ("Not now", "Don't show again"):  # to a request for feedback
            if self.page.get_by_role("button", name=answer).count():
                self.press(answer)

    def edit_flag(self, description, kind=None):
        self.choose("tab", "Settings")
        self.press("Edit")
        self.fill("Description", description)
        if kind:
            self.choose("combobox", "Flag type")
            self.choose("option", kind)
        self.press("Save")

    def add_tag(self, kind, value):
        self.press("Add tag")
        self.choose("combobox", "Tag type")
        self.choose("option", kind)
        self.page.get_by_role("combobox", name="Select values").fill(value)
        self.choose("option", value)
        self.click(self.page.get_by_role("heading", name="Update feature flag tags"))
        self.confirm("Save tags")

    def remove_tag(self, text):
        self.click(self.page.get_by_role("button", name=text).locator("svg").last)
        self.confirm(re.compile("Remove|Yes"))

    def environment(self, name):
        return self.page.get_by_test_id(f"FEATURE_ENVIRONMENT_ACCORDION_{name}")

    def add_strategy(self, environment, percent):
        self.click(self.environment(environment).get_by_role("button", name="Add strategy", exact=True).last)
        self.page.get_by_role("dialog").get_by_role("button", name="Configure").nth(1).dispatch_event("click")
        self.save_strategy(percent)

    def edit_strategy(self, environment, percent):
        self.choose("heading", re.compile(f"^{environment}$"))
        self.choose("link", "Edit strategy", self.environment(environment))
        self.save_strategy(percent)

    def save_strategy(self, percent):
        self.page.get_by_role("spinbutton").fill(str(percent))
        self.key("Tab")
        self.page.get_by_role("button", name="Save strategy").focus()  # a notice may lie over it
        self.key("Enter")
        if self.page.get_by_text("Changing production environment").count():
            self.confirm("Save strategy")

    def remove_strategy(self, environment):
        self.choose("heading", re.compile(f"^{environment}$"))
        self.press("More actions", self.environment(environment))
        self.choose("menuitem", "Remove strategy")
        self.confirm("Remove strategy")


def look_around(admin):
    admin.project()
    for word in ("deliver", "price", ""):
        admin.fill("Search", word)
        admin.key("Enter")
    for column in ("Name", "Name", "Created"):
        admin.press(column, admin.page.locator("thead"))
    for kind in ("experiment", "operational"):
        admin.press(f"add {kind} flag to filter")
        admin.click(admin.page.locator("main .MuiChip-deleteIcon, main [aria-label=delete]").first)
    admin.press("Archived")
    admin.press("Active flags")
    for name in ("express-delivery", "basket-redesign", "pause-orders"):
        admin.flag(name)
    for name in ("Segments", "Context fields", "Tag types"):
        admin.section(name)


def make_flags(admin):
    admin.new_flag("plum-season", "Plums on the front page")
    admin.add_strategy("development", 40)
    admin.choose("switch", "development")
    admin.add_tag("team", "web")
    admin.new_flag("crate-returns", "Take empty crates back", "Operational")
    admin.add_strategy("production", 15)
    admin.add_tag("area", "returns")
    admin.new_flag("melon-preorders", "Order before the harvest", "Experiment")
    admin.project()
    admin.press("New feature flag")
    for name in ("gift-boxes", "two words"):
        admin.fill(re.compile("name", re.IGNORECASE), name)
        admin.key("Tab")
    admin.confirm("Cancel")


def change_flags(admin):
    admin.flag("express-delivery")
    admin.edit_strategy("production", 50)
    admin.remove_tag("team:depot")
    admin.edit_flag("Delivery in one hour")
    admin.flag("basket-redesign")
    admin.edit_strategy("development", 80)
    admin.remove_tag("area:checkout")
    admin.edit_flag("A basket beside the list", "Experiment")
    admin.flag("crate-returns")
    admin.remove_strategy("production")
    admin.flag("recipe-search")
    admin.remove_strategy("development")
    admin.act("Toggle stale state")
    admin.confirm("Flip to stale")
    admin.project()
    for name, environment in (
        ("price-cache", "production"),
        ("route-planner", "production"),
        ("express-delivery", "development"),
        ("express-delivery", "development"),
    ):
        admin.choose("switch", environment, admin.row(name))
        if admin.page.get_by_role("dialog").count():
            admin.confirm("Environment")


def retire_flags(admin):
    admin.project()
    for name in ("melon-preorders", "wholesale-prices", "pause-orders"):
        admin.act("Archive", admin.row(name))
        admin.confirm("Archive")
    admin.press("Archived")
    admin.act("Revive", admin.row("pause-orders"))
    admin.confirm("Revive")
    for name in ("melon-preorders", "old-checkout"):
        admin.act("Delete", admin.row(name))
        admin.fill("Deletion confirmation", "I want to delete")
        admin.confirm("Delete")
    admin.press("Active flags")


def manage_segments(admin):
    admin.section("Segments")
    for name, description, field, value in (
        ("Southern customers", "Deliveries in the south", "region", "south"),
        ("Large households", "The family plan", "plan", "family"),
    ):
        admin.press("New segment")
        admin.fill("Segment name", name)
        admin.fill("Description", description)
        admin.press("Next")
        admin.choose("combobox", "Select a context")
        admin.choose("option", field)
        admin.choose("checkbox", value)
        admin.press("Create segment")
        admin.key("Escape")  # a request for feedback
    for name, description, value in (
        ("Small screens", "Phones only", "tablet"),
        ("Southern customers", "The south and the east", "east"),
    ):
        admin.press("Edit segment", admin.row(name))
        admin.fill("Description", description)
        admin.press("Next")
        admin.choose("checkbox", value)
        admin.press("Save")
    for name in ("Large households", "Trial accounts"):
        admin.press("Remove segment", admin.row(name))
        admin.fill("Segment name", name)
        admin.confirm("Save")
    admin.press("New segment")
    admin.fill("Segment name", "Subscribers")
    admin.press("Cancel")


def manage_context_fields(admin):
    admin.section("Context fields")
    for name, description, values in (("language", "What the customer reads", ["en", "pt"]), ("van", "Its plate", [])):
        admin.press("New context field")
        admin.fill("Context name", name)
        admin.fill("Context description", description)
        for value in values:
            admin.fill("Legal value", value)
            admin.press(re.compile("^Add$"))
        admin.press("Create context")
    for name, description, value in (("device", "The customer's screen", "kiosk"), ("language", "Of the shop", "sv")):
        admin.press("Edit context field", admin.row(name))
        admin.fill("Context description", description)
        admin.fill("Legal value", value)
        admin.press(re.compile("^Add$"))
        admin.press(re.compile("^(Save|Update)"))
    for name in ("van", "sessionId"):
        admin.press("Delete context field", admin.row(name))
        admin.confirm("Yes")
    admin.press("New context field")
    admin.fill("Context name", "region")
    admin.key("Tab")
    admin.press("Cancel")


def manage_tag_types(admin):
    admin.section("Tag types")
    for name, description, colour in (("season", "When it matters", "Green"), ("supplier", "Who asked for it", "Blue")):
        admin.press("New tag type")
        admin.fill("Tag name", name)
        admin.fill("Tag description", description)
        admin.press(f"Select {colour} color")
        admin.press("Create type")
    for name, description, colour in (("risk", "What a failure costs", "Red"), ("season", "The harvest", "Yellow")):
        admin.press("Edit tag type", admin.row(name))
        admin.fill("Tag description", description)
        admin.press(f"Select {colour} color")
        admin.press("Save")
    for name in ("supplier", "simple"):
        admin.press("Delete tag type", admin.row(name))
        admin.confirm("Yes")
    admin.press("New tag type")
    admin.fill("Tag name", "team")
    admin.key("Tab")
    admin.press("Cancel")


def browse(page, url):
    admin = Admin(page, url)
    admin.sign_in()
    look_around(admin)
    make_flags(admin)
    change_flags(admin)
    retire_flags(admin)
    manage_segments(admin)
    manage_context_fields(admin)
    manage_tag_types(admin)
    admin.project()
    admin.go("/projects/default/features/plum-seasons")  # mistyped
    page.get_by_text("does not exist").wait_for()
    admin.rest()


def search(api, **changes):
    query = {"favoritesFirst": "true", "limit": 25, "offset": 0, "project": "IS:default"}
    query |= {"sortBy": "createdAt", "sortOrder": "desc"} | changes
    return api.get(f"{ADMIN}/search/features?{urlencode(sorted(query.items()))}")["features"]


def read(api, *paths, status=None):
    for path in paths:
        api.get(f"{ADMIN}/{path}", status=status)


def show(api, name, status=None):
    return api.get(f"{FLAGS}/{name}?variantEnvironments=true", status=status)


def new_flag(api, name, kind, description, status=None):
    api.post(FLAGS, {"type": kind, "name": name, "description": description, "impressionData": False}, status=status)


def patch(api, name, status=None, **members):
    changes = [{"op": "replace", "path": f"/{member}", "value": value} for member, value in members.items()]
    api.patch(f"{FLAGS}/{name}", changes, status=status)


def switch(api, name, environment, on):
    api.post(
        f"{FLAGS}/{name}/environments/{environment}/{'on?shouldActivateDisabledStrategies=false' if on else 'off'}"
    )


def add_tag(api, name, text):
    api.put(f"{ADMIN}/features/{name}/tags", {"addedTags": [tag(text)], "removedTags": []})


def strategies(name, environment):
    return f"{FLAGS}/{name}/environments/{environment}/strategies"


def segment(name, description, field, *values):
    return {"name": name, "description": description, "constraints": [constraint(field, list(values))]}


def context_field(name, description, *values):
    legal = [{"value": value, "description": ""} for value in values]
    return {"name": name, "description": description, "legalValues": legal, "stickiness": False}


def tag_type(name, description, colour="#FFFFFF"):
    return {"name": name, "description": description, "color": colour}


def reads(api):
    for word in ("fruit", "order", "banana"):
        search(api, query=word)
    search(api, type="IS:release")
    search(api, type="IS:permission", sortBy="name", sortOrder="asc")
    search(api, query="re", sortBy="name")
    search(api, lifecycle="IS:archived", sortBy="name", sortOrder="asc")
    search(api, limit=5, offset=5)
    for name in ("gift-boxes", "price-cache", "ripeness-filter"):
        show(api, name)
    read(api, "features/gift-boxes/tags", "features/refund-button/tags", "tags/risk", "tags/quarter")
    read(api, "segments", "segments/2", "segments/4", "segments/4/strategies", "context/region", "context/warehouse")
    read(api, "tag-types/team", "tag-types/quarter", "tag-types", "projects/default/overview")


def writes(api):
    new_flag(api, "citrus-week", "experiment", "Lemons at half price")
    show(api, "citrus-week")
    api.post(strategies("citrus-week", "production"), rollout("citrus-week", 30))
    switch(api, "citrus-week", "production", on=True)
    show(api, "citrus-week")
    patch(api, "gift-boxes", description="Boxes with a ribbon")
    search(api, query="gift")
    add_tag(api, "price-cache", "risk:high")
    read(api, "features/price-cache/tags")
    api.delete(f"{FLAGS}/ripeness-filter")
    search(api, lifecycle="IS:archived")
    made = api.post(f"{ADMIN}/segments", segment("Big screens", "Desktop shoppers", "device", "desktop"))
    read(api, f"segments/{made['id']}")
    api.put(f"{ADMIN}/segments/4", segment("Coastal routes", "The west coast only", "region", "west"))
    api.delete(f"{ADMIN}/segments/3")
    read(api, "segments")
    api.post(f"{ADMIN}/context", context_field("payment", "How the order is paid", "card", "cash"))
    api.put(f"{ADMIN}/context/warehouse", context_field("warehouse", "Where it ships from", "central"))
    read(api, "context/warehouse")
    api.delete(f"{ADMIN}/context/userId")
    read(api, "context")
    api.post(f"{ADMIN}/tag-types", tag_type("campaign", "Which offer it serves", "#96D2FA"))
    api.put(f"{ADMIN}/tag-types/quarter", tag_type("quarter", "The planned release", "#B0D182"))
    read(api, "tag-types/quarter", "tag-types")


def errors(api):
    def check_flag(name, status):
        api.post(f"{ADMIN}/features/validate", {"name": name, "projectId": "default"}, status=status)

    for name in ("free-delivery", "gift-box"):
        show(api, name, 404)
    for name, status in (("price-cache", 409), ("loyalty-points", 409), ("big sale", 400), ("big-sale", 200)):
        check_flag(name, status)
    for kind, name in (("segments", "Coastal routes"), ("context", "plan"), ("tag-types", "area")):
        api.post(f"{ADMIN}/{kind}/validate", {"name": name}, status=409)
    read(api, "segments/40", "context/country", "tag-types/owner", status=404)
    new_flag(api, "route-planner", "release", "A second planner", 409)
    api.post(f"{ADMIN}/tag-types", tag_type("risk", "Another risk"), status=409)
    patch(api, "dark-mode", 404, description="A dark theme")
    new_flag(api, "nut-warning", "release", "Warn about nuts")
    check_flag("nut-warning", 409)
    api.post(f"{ADMIN}/context", context_field("floor", "Which floor to deliver to"))
    api.post(f"{ADMIN}/context/validate", {"name": "floor"}, status=409)
    api.delete(f"{ADMIN}/context/floor")
    read(api, "context/floor", status=404)
    api.delete(f"{ADMIN}/segments/4")
    read(api, "segments/4", status=404)
    api.post(f"{ADMIN}/segments/validate", {"name": "Coastal routes"}, status=204)
    read(api, "segments")


def tasks(api):
    # Roll a new flag out in two steps, and label it.
    name = "berry-bundles"
    api.post(f"{ADMIN}/features/validate", {"name": name, "projectId": "default"})
    new_flag(api, name, "release", "Three punnets for two")
    made = api.post(strategies(name, "development"), rollout(name, 20))
    switch(api, name, "development", on=True)
    api.put(f"{strategies(name, 'development')}/{made['id']}", rollout(name, 90) | {"title": None})
    api.post(f"{ADMIN}/tags", tag("team:marketing"))
    add_tag(api, name, "team:marketing")
    read(api, f"features/{name}/tags", "tags/team")
    show(api, name)

    # End an experiment, and remove it for good.
    (found,) = search(api, query="week", type="IS:experiment")
    switch(api, found["name"], "development", on=False)
    patch(api, found["name"], stale=True)
    api.post(f"{PROJECT}/archive/validate", {"features": [found["name"]]})
    api.delete(f"{FLAGS}/{found['name']}")
    api.post(f"{PROJECT}/delete", {"features": [found["name"]]})
    search(api, type="IS:experiment")

    # Bring an archived flag back.
    api.post(f"{PROJECT}/revive", {"features": ["winter-banner"]})
    patch(api, "winter-banner", type="release")
    search(api, query="banner")

    # Make a context field, and a segment that uses it.
    api.post(f"{ADMIN}/context", context_field("slot", "The delivery time", "morning", "evening"))
    made = api.post(f"{ADMIN}/segments", segment("Early birds", "Morning deliveries", "slot", "morning"))
    api.put(f"{ADMIN}/segments/{made['id']}", segment("Any time", "Either slot", "slot", "morning", "evening"))
    read(api, f"segments/{made['id']}", "context/slot")
