"""Open WebUI: chats, folders, prompts, notes and groups. The capture clicks through its web UI."""

import re
import time

from tests.applications.openwebui import ACCOUNT, API, OpenWebUI
from tests.applications.visitor import Visitor

APPLICATION = OpenWebUI
NEWEST = "order_by=updated_at&direction=desc&page=1"
UNKNOWN = "5b0c7e1a-93d4-4f62-8a17-c2e94d60b3f8"


class User(Visitor):
    @property
    def dialog(self):
        return self.page.get_by_role("dialog").last

    def press(self, name, within=None):
        self.click((within or self.page).get_by_role("button", name=name, exact=True).last)

    def open(self, text):
        self.click(self.page.get_by_text(text, exact=True).first)

    def menu(self, label, button, *commands):
        """Choose from the menu that is nearest to a label."""
        text = self.page.get_by_text(label, exact=True).first
        text.hover()
        self.click(text.locator(f"xpath=ancestor::*[.//*[@aria-label='{button}']][1]").get_by_label(button).first)
        for command in commands:
            self.click(self.page.get_by_role("menu").get_by_text(command, exact=True).last)
        if "Delete" in commands:
            self.press("Confirm")

    def search(self, box, *words):
        for word in (*words, ""):
            self.fill(box, word)

    def close(self):
        if self.page.get_by_role("dialog").count():
            self.key("Escape")

    def prompts(self):
        self.choose("link", "Workspace")
        self.choose("link", re.compile("^Prompts"))


def look_around(user):
    user.press("Open Sidebar")
    user.press("Folders")
    for folder in ("Kitchen", "Garden", "Travel"):
        user.press(f"Expand {folder}")
    for title in ("Plum jam ratios", "Apple storage", "Cider press sizes"):
        user.open(title)
    user.choose("link", "Notes")
    user.search("Search Notes", "plan", "van")
    user.open("Book club")
    user.prompts()
    user.search("Search Prompts", "re", "text")
    user.press("Title")


def manage_prompts(user):
    for name, content in (("Shorten", "Halve this text."), ("Riddle", "Ask me a riddle."), ("Recipe", "A soup.")):
        user.press("Create")
        user.fill("Prompt Name", name)
        user.fill("Prompt Content", content)
        user.press("Save & Create")
        user.close()
        user.prompts()
    for name, content in (("Proofread", "Correct spelling and grammar."), ("Agenda", "Draft a short agenda.")):
        user.open(name)
        user.fill("Prompt Content", content)
        user.press("Save")
        user.prompts()
    for position in (2, 4):
        user.click(user.page.get_by_role("switch").nth(position))
    for name in ("Translate", "Riddle"):
        user.menu(name, "Prompt Menu", "Delete")


def manage_notes(user):
    for title in ("Seed order", "Visitors"):
        user.choose("link", "Notes")
        user.press("Create")
        user.fill("Title", title)
        user.key("Tab")
    user.choose("link", "Notes")
    user.open("Packing list")
    user.fill("Title", "Packing for Vienna")
    user.key("Tab")
    user.choose("link", "Notes")
    for title in ("Van repairs", "Visitors"):
        user.menu(title, "Note Menu", "Delete")


def manage_chats(user):
    for name in ("Bees", "Letters", "Garden"):
        user.page.get_by_text("Folders").first.hover()
        user.press("New Folder")
        user.fill("Enter folder name", name)
        user.press("Save")
        user.close()
    for name, new_name in (("Reading", "Books"), ("Bees", "Hives")):
        user.menu(name, "Folder options", "Edit")
        user.fill("Enter folder name", new_name)
        user.press("Save")
    for title, new_title in (("Birthday quiz", "Party quiz"), ("Apple storage", "Keeping apples")):
        user.menu(title, "Chat Menu", "Rename")
        user.page.keyboard.press("Control+a")
        user.page.keyboard.type(new_title)
        user.key("Enter")
    for title in ("Party quiz", "Cider press sizes"):
        user.menu(title, "Chat Menu", "Pin")
    user.menu("Keeping apples", "Chat Menu", "Move", "Garden")
    user.menu("Letter of thanks", "Chat Menu", "Move", "Letters")
    for title in ("Bicycle brake noise", "Sourdough timing"):
        user.menu(title, "Chat Menu", "Archive")
    user.open("Letter to the landlord")
    link = user.page.url.removeprefix(user.url)
    for title in ("Letter to the landlord", "Party quiz"):
        user.menu(title, "Chat Menu", "Delete")
    for name in ("Accounts", "Hives"):
        user.menu(name, "Folder options", "Delete")
    user.go(link)
    user.page.wait_for_timeout(2000)


def manage_groups(user):
    user.go("/admin/users/groups")
    for name, description in (("Beekeepers", "Hives and honey"), ("Cooks", "Jam and chutney")):
        user.press("New Group")
        user.fill("Group Name", name)
        user.fill("Group Description", description)
        user.press("Save")
    for name, description, people in (
        ("Drivers", "Vans and rounds", ("Mara Lind", "Tom Hale")),
        ("Cooks", "Preserves", ("Priya Rao", "Owen Price", "Priya Rao")),
    ):
        user.open(name)
        user.press("Users", user.dialog)
        for person in people:
            user.choose("checkbox", person)
        user.press("General", user.dialog)
        user.fill("Group Description", description)
        user.press("Save")
    for name in ("Shop", "Beekeepers"):
        user.open(name)
        user.press("Delete", user.dialog)
        user.press("Confirm")


def browse(page, url):
    user = User(page, url)
    user.go("/auth")
    page.fill("input[type=email]", ACCOUNT["email"])
    page.fill("input[type=password]", ACCOUNT["password"])
    user.key("Enter")
    page.get_by_role("button", name="Open Sidebar").first.wait_for()
    page.set_default_timeout(15_000)
    for part in (look_around, manage_prompts, manage_notes, manage_chats, manage_groups):
        part(user)


def get(api, *paths, status=None):
    return [api.get(f"{API}/{path}", status=status) for path in paths][-1]


def post(api, path, body=None, status=None):
    if status is None and not path.startswith("notes"):
        time.sleep(1)  # lists are ordered by clocks that count whole seconds
    return api.post(f"{API}/{path}", body, status=status)


def delete(api, path):
    api.delete(f"{API}/{path}")


def ids(rows):
    return {row.get("title") or row["name"]: row["id"] for row in rows}


def chats(api):
    return ids(get(api, "chats/?page=1"))


def folders(api):
    return ids(get(api, "folders/"))


def groups(api):
    return ids(get(api, "groups/"))


def people(api):
    return ids(get(api, "users/?page=1&order_by=created_at&direction=asc")["users"])


def prompts(api, word=""):
    return ids(get(api, f"prompts/list?{word and f'query={word}&'}{NEWEST}")["items"])


def notes(api, word=""):
    return ids(get(api, f"notes/search?query={word}&{NEWEST}")["items"])


def filed(api, key):
    get(api, f"folders/{key}/shared/chats?page=1")


def folder(name):
    data = {"description": "", "model_ids": [], "system_prompt": "", "files": []}
    return {"name": name, "data": data, "meta": {"background_image_url": None}}


def prompt(name, content):
    return {"name": name, "command": name.lower(), "content": content, "tags": [], "is_production": True}


def add_prompt(api, name, content, status=None):
    return post(api, "prompts/create", prompt(name, content) | {"access_grants": []}, status).get("id")


def edit_prompt(api, key, name, content):
    post(api, f"prompts/id/{key}/update", {"id": key} | prompt(name, content))


def add_note(api, title):
    data = {"content": {"json": None, "html": "", "md": ""}}
    return post(api, "notes/create", {"title": title, "data": data, "meta": None, "access_grants": []})["id"]


def rename_note(api, key, title):
    post(api, f"notes/{key}/update", {"title": title, "data": {"files": []}})


def reads(api):
    chat = chats(api)
    for title in ("Birthday quiz", "Letter of thanks", "Bicycle brake noise"):
        get(api, f"chats/{chat[title]}")
    get(api, f"chats/{chat['Birthday quiz']}/tags", f"chats/{chat['Letter to the landlord']}/pinned")
    note = notes(api)
    get(api, f"notes/{note['Harvest plan']}", f"notes/{note['Shopping list']}")
    notes(api, "list")
    notes(api, "club")
    place = folders(api)
    get(api, f"folders/{place['Travel']}", f"folders/{place['Kitchen']}")
    filed(api, place["Garden"])
    filed(api, place["Reading"])
    saved = prompts(api)
    get(api, f"prompts/id/{saved['Explain']}", f"prompts/id/{saved['Reply']}")
    get(api, f"prompts/id/{saved['Summarise']}/history?page=0")
    prompts(api, "this")
    prompts(api, "agenda")
    prompts(api, "la")
    people(api)
    groups(api)


def writes(api):
    chat, place, saved, note = chats(api), folders(api), prompts(api), notes(api)
    post(api, f"chats/{chat['Cider press sizes']}", {"chat": {"title": "Which press"}})
    post(api, f"chats/{chat['Letter of thanks']}/pin")
    post(api, f"chats/{chat['Birthday quiz']}/archive")
    delete(api, f"chats/{chat['Apple storage']}")
    get(api, "chats/pinned", "chats/?page=1")
    post(api, f"folders/{place['Travel']}/update", folder("Journeys"))
    delete(api, f"folders/{place['Reading']}?delete_contents=true")
    folders(api)
    get(api, f"prompts/id/{add_prompt(api, 'Rhyme', 'Find a rhyme for this word.')}")
    edit_prompt(api, saved["Reply"], "Reply", "Write a firm reply.")
    post(api, f"prompts/id/{saved['Summarise']}/toggle")
    delete(api, f"prompts/id/{saved['Agenda']}/delete")
    prompts(api)
    rename_note(api, note["Market plan"], "Saturday market")
    get(api, f"notes/{note['Market plan']}")
    delete(api, f"notes/{note['Book club']}/delete")
    notes(api)
    delete(api, f"groups/id/{groups(api)['Pickers']}/delete")
    groups(api)


def errors(api):
    saved = prompts(api)
    add_prompt(api, "Explain", "Say it simply.", 400)
    add_prompt(api, "Reply", "Answer this.", 400)
    get(api, f"prompts/id/{saved['Reply']}")
    delete(api, f"prompts/id/{saved['Summarise']}/delete")
    prompts(api, "summarise")
    add_prompt(api, "Summarise", "One line only.")
    add_prompt(api, "Summarise", "Two lines at most.", 400)
    add_prompt(api, "Limerick", "Write five lines.")
    add_prompt(api, "Limerick", "Write five more.", 400)
    prompts(api)
    prompts(api, "banana")
    chat = chats(api)
    get(api, f"chats/{UNKNOWN}", status=401)
    for title in ("Cider press sizes", "Letter of thanks", "Bicycle brake noise"):
        delete(api, f"chats/{chat[title]}")
        get(api, f"chats/{chat[title]}", status=401)
    chats(api)
    delete(api, f"notes/{notes(api)['Harvest plan']}/delete")
    notes(api, "harvest")
    notes(api, "tractor")


def tasks(api):
    # File two chats in a new folder.
    place = post(api, "folders/", folder("Repairs") | {"parent_id": None})["id"]
    chat = chats(api)
    for title in ("Bicycle brake noise", "Letter to the landlord"):
        post(api, f"chats/{chat[title]}/folder", {"folder_id": place})
    filed(api, place)
    chats(api)

    # Replace two notes with one.
    for key in notes(api, "plan").values():
        delete(api, f"notes/{key}/delete")
    note = add_note(api, "Untitled")
    rename_note(api, note, "Autumn plan")
    notes(api, "plan")

    # Write a prompt, and improve it.
    key = add_prompt(api, "Label", "Write a label for this jar.")
    edit_prompt(api, key, "Label", "Write a label of ten words for this jar.")
    get(api, f"prompts/id/{key}/history?page=0")
    prompts(api, "jar")

    # Start a group, and move a member to it.
    person, group = people(api), groups(api)
    body = {"name": "Packers", "description": "Crates and labels", "data": {"config": {"default_models": []}}}
    made = post(api, "groups/create", body | {"permissions": get(api, "users/default/permissions")})["id"]
    post(api, f"groups/id/{made}/users/add", {"user_ids": [person["Mara Lind"]]})
    post(api, f"groups/id/{group['Office']}/users/remove", {"user_ids": [person["Mara Lind"]]})
    get(api, f"users/?page=1&order_by=group_id%3A{made}&direction=desc")
    groups(api)
