"""JupyterHub: users, their servers, groups and tokens. The capture is clicked on the admin and token pages."""

from tests.applications.jupyterhub import API, PASSWORD, JupyterHub
from tests.applications.visitor import Visitor

APPLICATION = JupyterHub
CLOCKS, COUNTERS = ("last_activity",), ()
USERS, GROUPS, TOKENS = f"{API}/users", f"{API}/groups", f"{API}/users/admin/tokens"


class Admin(Visitor):
    def sign_in(self):
        self.go("/hub/login?next=/hub/admin")
        self.fill("Username", "admin")
        self.fill("Password", PASSWORD)
        self.key("Enter")

    def user(self, name):
        return self.page.get_by_test_id(f"user-row-{name}").first

    def search(self, text):
        self.page.locator("input[name=user_search]").fill(text)
        self.rest()

    def per_page(self, count):
        self.page.get_by_role("spinbutton").fill(str(count))
        self.key("Tab")

    def add_users(self, *names, admin=False):
        self.press("Add Users")
        self.fill("usernames separated by line", "\n".join(names))
        self.page.get_by_role("checkbox").set_checked(admin)
        self.press("Add Users")

    def edit_user(self, name, new_name, admin=False):
        """Every edit renames: JupyterHub 6.1.1 erases a name that is sent unchanged, and then cannot list users."""
        self.press("Edit User", self.user(name))
        self.fill("updated username", new_name)
        self.page.get_by_role("checkbox").set_checked(admin)
        self.press("Apply")

    def server(self, name, action, then):
        self.press(action, self.user(name))
        self.user(name).get_by_role("button", name=then).wait_for()

    def new_group(self, name):
        self.press("New Group")
        self.fill("group name", name)
        self.press("Create")

    def edit_group(self, name, add=(), remove=(), **properties):
        self.choose("link", name)
        for user in add:
            self.fill("Add by username", user)
            self.press("Add user")
        for user in remove:
            self.click(self.page.get_by_text(user, exact=True))
        for key, value in properties.items():
            self.page.get_by_role("textbox").nth(-2).fill(key)
            self.page.get_by_role("textbox").nth(-1).fill(value)
            self.press("Add Item")
        self.press("Apply")
        if self.page.get_by_text("Editing Group").count():
            self.press("Back")


def look_around(admin):
    for text in ("ap", "pe", ""):
        admin.search(text)
    for column in ("user", "user", "last-activity"):
        admin.click(admin.page.get_by_test_id(f"{column}-sort"))
    admin.go("/hub/admin")
    admin.per_page(5)
    admin.press("Next")
    admin.press("Next")
    admin.go("/hub/admin")
    admin.click(admin.page.get_by_test_id("cherry-collapse-button"))
    admin.press("Manage Groups")
    admin.press("Back")


def manage_users(admin):
    admin.add_users("kiwi", "lime")
    admin.add_users("olive", admin=True)
    admin.add_users("cherry")
    admin.press("Back")
    admin.edit_user("lime", "papaya")
    admin.edit_user("damson", "sloe", admin=True)
    admin.edit_user("olive", "walnut", admin=False)
    admin.edit_user("kiwi", "mango")
    admin.press("Back")
    for name in ("apple", "kiwi", "grape"):
        admin.server(name, "Start Server", then="Stop Server")
    admin.click(admin.page.get_by_label("only active servers"))
    admin.click(admin.page.get_by_label("only active servers"))
    for name in ("kiwi", "apple"):
        admin.server(name, "Stop Server", then="Start Server")
    for name in ("papaya", "fig"):
        admin.press("Edit User", admin.user(name))
        admin.press("Delete user")


def manage_groups(admin):
    admin.press("Manage Groups")
    admin.new_group("geology")
    admin.new_group("alumni")
    admin.new_group("tutors")
    admin.press("Back")
    admin.edit_group("geology", add=["kiwi", "pear"], room="G3")
    admin.edit_group("chemistry", add=["banana", "sloe"], remove=["lemon"])
    admin.edit_group("statistics", remove=["peach"], term="autumn")
    for name in ("alumni", "chemistry"):
        admin.choose("link", name)
        admin.press("Delete Group")
    admin.press("Back")


def manage_tokens(admin):
    admin.go("/hub/token")
    for note, expiry, scopes in (
        ("Course sync", "Never", ""),
        ("Attendance", "1 Week", "read:users"),
        ("Typo", "1 Day", "read:user"),
        ("Group export", "1 Day", "read:groups list:groups"),
    ):
        admin.fill("Note", note)
        admin.page.get_by_role("combobox").select_option(label=expiry)
        admin.fill("Permissions", scopes)
        admin.press("Request new API token")
        admin.go("/hub/token")
    for note in ("Attendance", "Old workstation"):
        admin.press("revoke", admin.row(note))


def browse(page, url):
    admin = Admin(page, url)
    admin.sign_in()
    look_around(admin)
    manage_users(admin)
    manage_groups(admin)
    manage_tokens(admin)
    admin.go("/hub/admin")


def users(api, name_filter="", sort="id", state="", offset=0, limit=50):
    query = f"offset={offset}&limit={limit}&name_filter={name_filter}&sort={sort}&state={state}"
    return api.get(f"{USERS}?include_stopped_servers=1&{query}")["items"]


def groups(api, offset=0, limit=50):
    return api.get(f"{GROUPS}?offset={offset}&limit={limit}")["items"]


def show(api, *names, status=None):
    for name in names:
        api.get(f"{USERS}/{name}", status=status)


def add_users(api, *names, admin=False, status=None):
    api.post(USERS, {"usernames": names, "admin": admin}, status=status)


def rename(api, name, new_name, admin=False, status=None):
    api.patch(f"{USERS}/{name}", {"name": new_name, "admin": admin}, status=status)


def casual(api):
    """The calls that the admin and token pages send."""
    users(api)
    users(api, "ap")
    users(api, sort="name")
    users(api, limit=5)
    users(api, offset=5, limit=5)
    groups(api)
    show(api, "cherry")

    add_users(api, "kiwi", "lime")
    users(api)
    rename(api, "damson", "sloe", admin=True)
    users(api)
    api.post(f"{USERS}/apple/servers/")
    users(api, state="active")
    api.delete(f"{USERS}/apple/servers/")
    users(api)
    api.delete(f"{USERS}/lime")
    users(api)

    api.post(f"{GROUPS}/geology")
    groups(api)
    show(api, "kiwi")
    api.post(f"{GROUPS}/geology/users", {"users": ["kiwi"]})
    groups(api)
    api.put(f"{GROUPS}/geology/properties", {"room": "G3"})
    groups(api)
    api.delete(f"{GROUPS}/chemistry/users", {"users": ["lemon"]})
    groups(api)
    api.delete(f"{GROUPS}/geology")
    groups(api)
    users(api)

    made = api.post(TOKENS, {"note": "Attendance", "expires_in": 604800, "scopes": ["read:users"]})
    api.delete(f"{TOKENS}/{made['id']}")  # The token page lists them in HTML, so no call reads them.


def reads(api):
    for text in ("an", "pl", "e", "cherry", "zz"):
        users(api, text)
    users(api, "p", sort="-name")
    users(api, "m", sort="name")
    users(api, sort="name", limit=4)
    users(api, sort="-name", offset=4, limit=4)
    users(api, offset=3, limit=3)
    users(api, offset=10, limit=10)
    users(api, "a", offset=2, limit=2)
    users(api, state="active")
    users(api, limit=20)
    show(api, "apple", "apricot", "fig", "lemon", "peach", "plum", "quince")
    groups(api)
    groups(api, limit=2)
    groups(api, offset=2, limit=2)
    groups(api, offset=3, limit=10)


def writes(api):
    add_users(api, "guava", "lychee", "melon")
    show(api, "lychee")
    add_users(api, "hazel", admin=True)
    users(api, offset=10, limit=10)
    rename(api, "apricot", "nectarine", admin=True)
    show(api, "nectarine")
    api.delete(f"{USERS}/mango")
    users(api, "m")
    api.post(f"{GROUPS}/physics")
    api.post(f"{GROUPS}/visitors/users", {"users": ["guava", "pear"]})
    api.put(f"{GROUPS}/tutors/properties", {"office": "T1", "hours": "mornings"})
    api.delete(f"{GROUPS}/botany/users", {"users": ["cherry"]})
    groups(api)
    show(api, "pear", "cherry")
    api.delete(f"{GROUPS}/statistics")
    groups(api)
    show(api, "grape")
    api.post(f"{USERS}/lemon/servers/")
    users(api, state="active")
    api.delete(f"{USERS}/lemon/servers/")
    show(api, "lemon")
    made = api.post(TOKENS, {"note": "Roster", "expires_in": 3600, "scopes": ["read:users"]})
    api.post(TOKENS, {"note": "Tablet", "expires_in": None})
    api.delete(f"{TOKENS}/{made['id']}")


def errors(api):
    show(api, "coconut", "apples", status=404)
    add_users(api, "peach", status=409)
    add_users(api, "plum", "lemon", status=409)
    rename(api, "grape", "pear", status=400)
    rename(api, "quince", "apple", admin=True, status=400)
    rename(api, "coconut", "date", status=404)
    api.delete(f"{USERS}/raisin", status=404)
    for name in ("botany", "visitors"):
        api.post(f"{GROUPS}/{name}", status=409)
    api.delete(f"{GROUPS}/history", status=404)
    api.put(f"{GROUPS}/history/properties", {"room": "H2"}, status=404)
    api.post(f"{GROUPS}/tutors/users", {"users": ["coconut"]}, status=400)
    api.post(TOKENS, {"note": "Wrong scope", "expires_in": 3600, "scopes": ["write:groups"]}, status=400)
    api.delete(f"{TOKENS}/a90", status=404)
    add_users(api, "tamarind")
    add_users(api, "tamarind", status=409)
    api.delete(f"{USERS}/peach")
    show(api, "peach", status=404)
    rename(api, "apricot", "medlar")
    show(api, "apricot", status=404)
    api.post(f"{GROUPS}/music")
    api.post(f"{GROUPS}/music", status=409)
    groups(api)
    users(api, sort="name")


def tasks(api):
    # Set up a class with two new students and a tutor.
    add_users(api, "almond", "pecan")
    api.post(f"{GROUPS}/zoology")
    show(api, "quince")
    api.post(f"{GROUPS}/zoology/users", {"users": ["almond", "pecan", "quince"]})
    api.put(f"{GROUPS}/zoology/properties", {"room": "Z9"})
    show(api, "pecan")

    # Merge one group into another.
    (chemistry,) = (group for group in groups(api) if group["name"] == "chemistry")
    api.post(f"{GROUPS}/visitors/users", {"users": chemistry["users"]})
    api.delete(f"{GROUPS}/chemistry")
    show(api, "mango")
    groups(api)

    # Promote a student under a new name.
    (found,) = users(api, "cher")
    rename(api, found["name"], "morello", admin=True)
    api.post(f"{GROUPS}/tutors/users", {"users": ["morello"]})
    api.delete(f"{GROUPS}/botany/users", {"users": ["morello"]})
    show(api, "morello")

    # Stop whoever has a server running, and remove them.
    api.post(f"{USERS}/peach/servers/")
    (found,) = users(api, state="active")
    api.delete(f"{USERS}/{found['name']}/servers/")
    api.delete(f"{USERS}/{found['name']}")
    users(api, "pe")
    groups(api)

    # Make a token for an hour's work, and revoke it.
    made = api.post(TOKENS, {"note": "Audit", "expires_in": 3600, "scopes": ["read:groups", "list:groups"]})
    api.delete(f"{TOKENS}/{made['id']}")
    users(api, sort="name", limit=6)


def all_rows(api):
    people = {user["name"]: user for user in users(api, limit=200)}
    tokens = (token for name in people for token in api.get(f"{USERS}/{name}/tokens")["api_tokens"])
    return {
        "users": people,
        "groups": {group["name"]: group for group in groups(api, limit=200)},
        "tokens": {token["id"]: token for token in tokens},
    }
