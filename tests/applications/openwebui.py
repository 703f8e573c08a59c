"""Open WebUI with no model, and with 10 chats, 5 folders, 7 prompts, 6 notes, 5 groups and 6 users."""

import time

from tests.applications.application import Application

API = "/api/v1"
KINDS = ("chats", "folders", "prompts", "notes", "groups", "users", "models", "knowledge", "skills", "tools")
ACCOUNT = {"email": "admin@orchard.example", "password": "Throwaway-pass-1"}
USERS = ("Mara Lind", "Owen Price", "Ines Duarte", "Tom Hale", "Priya Rao")
FOLDERS = ("Kitchen", "Garden", "Travel", "Accounts", "Reading")
CHATS = (
    ("Plum jam ratios", "Kitchen", "How much sugar for plum jam?", "About three parts to four of fruit."),
    ("Sourdough timing", "Kitchen", "How long should the dough rise?", "Overnight, in a cool place."),
    ("Pruning pear trees", "Garden", "When do I prune pears?", "In late winter, before the buds open."),
    ("Night train to Vienna", "Travel", "Is there a sleeper to Vienna?", "Yes, on most nights."),
    ("Letter to the landlord", None, "Help me ask for a repair.", "Start with the date of the fault."),
    ("Cider press sizes", None, "What press suits ten trees?", "One of twenty litres."),
    ("Bicycle brake noise", None, "Why do my brakes squeal?", "The pads may be glazed."),
    ("Birthday quiz", None, "Give me a quiz question.", "Which river flows through Lisbon?"),
    ("Apple storage", None, "How do I store apples?", "Cool, dark and not touching."),
    ("Letter of thanks", None, "Help me thank a neighbour.", "Say what their help meant."),
)
"""A title, a folder, a question and its answer."""
PROMPTS = {
    "summarise": ("Summarise", "Sum up this text in three lines."),
    "proofread": ("Proofread", "Correct the spelling in this text."),
    "translate": ("Translate", "Put this text into Portuguese."),
    "recipe": ("Recipe", "Suggest a dish with these ingredients."),
    "agenda": ("Agenda", "Draft an agenda for a meeting."),
    "reply": ("Reply", "Write a polite reply to this letter."),
    "explain": ("Explain", "Explain this to a child of ten."),
}
NOTES = {
    "Shopping list": "Flour, jars and twine",
    "Harvest plan": "Pears first, then apples",
    "Packing list": "Boots and a map",
    "Book club": "Next time at the library",
    "Van repairs": "Brakes and a new tyre",
    "Market plan": "Be there by six",
}
GROUPS = {
    "Office": "Orders and accounts",
    "Workshop": "Those who mend things",
    "Drivers": "Deliveries",
    "Pickers": "Seasonal staff",
    "Shop": "Behind the counter",
}


def conversation(title, question, answer):
    asked = {"id": "q", "parentId": None, "childrenIds": ["a"], "role": "user", "content": question}
    answered = {"id": "a", "parentId": "q", "childrenIds": [], "role": "assistant", "content": answer, "done": True}
    messages = [message | {"timestamp": 1790000000} for message in (asked, answered | {"model": "retired"})]
    history = {"currentId": "a", "messages": {message["id"]: message for message in messages}}
    return {"title": title, "models": ["retired"], "messages": messages, "history": history}


class OpenWebUI(Application):
    program = "open-webui"
    install = "python3 -m venv $TOOLS/openwebui && $TOOLS/openwebui/bin/pip install torch==2.13.0 open-webui==0.12.4"
    usual_port = 8080
    health = "/health"
    api_paths = tuple(f"{API}/{kind}" for kind in KINDS)

    def command(self):
        return ["serve", "--host", "127.0.0.1", "--port", self.port]

    def environment(self):
        unused = ("OLLAMA_API", "OPENAI_API", "VERSION_UPDATE_CHECK", "EVALUATION_ARENA_MODELS", "COMMUNITY_SHARING")
        return (
            super().environment()
            | {f"ENABLE_{feature}": "false" for feature in unused}
            | {"DATA_DIR": str(self.data), "OFFLINE_MODE": "true", "RAG_EMBEDDING_ENGINE": "openai"}
        )

    def sign_in(self, api):
        step = "signin" if self.seeded.exists() else "signup"
        token = api.post(f"{API}/auths/{step}", ACCOUNT | {"name": "Ada Moss"})["token"]
        self.headers = {"Authorization": f"Bearer {token}"}

    def seed(self, api):
        api.post(f"{API}/users/user/settings/update", {"ui": {"showChangelog": False}})
        users = []
        for name in USERS:
            account = ACCOUNT | {"name": name, "email": f"{name.split()[0].lower()}@orchard.example", "role": "user"}
            users.append(api.post(f"{API}/auths/add", account)["id"])
        for position, (name, description) in enumerate(GROUPS.items()):
            group = api.post(f"{API}/groups/create", {"name": name, "description": description})["id"]
            api.post(f"{API}/groups/id/{group}/users/add", {"user_ids": users[position : position + 2]})
        folders = {name: api.post(f"{API}/folders/", {"name": name})["id"] for name in FOLDERS}
        for title, folder, *messages in CHATS:
            api.post(f"{API}/chats/new", {"chat": conversation(title, *messages), "folder_id": folders.get(folder)})
            time.sleep(1)  # lists are ordered by clocks that count whole seconds
        for command, (name, content) in PROMPTS.items():
            api.post(f"{API}/prompts/create", {"command": command, "name": name, "content": content})
            time.sleep(1)
        for title, text in NOTES.items():
            content = {"json": None, "html": f"<p>{text}</p>", "md": text}
            api.post(f"{API}/notes/create", {"title": title, "data": {"content": content}, "access_grants": []})
