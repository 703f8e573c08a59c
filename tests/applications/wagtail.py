"""Wagtail's starter project with its v3 API, with 4 sections, 13 articles (3 drafts) and 5 redirects."""

import subprocess
from pathlib import Path

from tests.applications.application import Application

PAGES, REDIRECTS = "/api/v3/pages/", "/api/v3/redirects/"
HOME, ARTICLE, SECTION = 3, "home.ArticlePage", "home.SectionPage"
ADDITIONS = {
    "home/models.py": """
from wagtail.api import APIField


class SectionPage(Page):
    pass


class ArticlePage(Page):
    summary = models.CharField(max_length=80)
    minutes = models.PositiveIntegerField(default=1)
    content_panels = [*Page.content_panels, "summary", "minutes"]
    api_fields = [APIField("summary", writable=True), APIField("minutes", writable=True)]
""",
    "orchard/settings/dev.py": '\nDEBUG = False\nINSTALLED_APPS += ["wagtail.api.v3"]\n',
    "orchard/urls.py": '\nfrom wagtail.api.v3.urls import api\n\nurlpatterns.insert(0, path("api/v3/", api.urls))\n',
}
NEW_TOKEN = """
from django.contrib.auth.models import User
from wagtail.models import APIToken
print(APIToken.create_token(user=User.objects.create_superuser("mara"), name="Scripts")[1])
"""
SECTIONS = {  # each article's summary and reading time
    "Fruit": {
        "Apples": ("Twelve kinds, from August on", 4),
        "Pears": ("Picked hard and ripened indoors", 3),
        "Plums": ("A short season", 2),
        "Cherries": ("Grown under nets", 2),
        "Quinces": ("For the patient cook", 5),
    },
    "Recipes": {
        "Plum jam": ("Fruit, sugar and an hour", 6),
        "Apple crumble": ("For a wet Sunday", 7),
        "Poached pears": ("In cider or in wine", 8),
        "Cherry pie": ("Stone them first", 9),
    },
    "News": {
        "Harvest fair": ("On the last Saturday of September", 1),
        "New cold room": ("Room for nine hundred crates", 3),
        "Frost report": ("We lost a tenth of the blossom", 2),
    },
    "Visits": {"School trips": ("Mornings in May", 2)},
}
DRAFTS = ["Quinces", "Cherry pie", "Frost report"]
SHORT_LINKS = ["shop", "jobs", "map", "boxes", "press"]


def page(parent, title, *article, publish=True):
    meta = {"parent_id": parent, "type": ARTICLE if article else SECTION} | ({"action": "publish"} if publish else {})
    body = {"meta": meta, "title": title, "slug": title.lower().replace(" ", "-")}
    return body | dict(zip(("summary", "minutes"), article, strict=False))


def redirect(path, target, permanent=True):
    return {"old_path": f"/{path}", "redirect_link": f"https://orchard.example/{target}", "is_permanent": permanent}


class Wagtail(Application):
    program = "django-admin"
    install = "python -m venv $TOOLS/wagtail && $TOOLS/wagtail/bin/pip install wagtail==8.1.1"
    usual_port = 8000
    health = REDIRECTS
    api_paths = ("/api/v3/",)

    def prepare(self):
        if self.seeded.exists():
            return
        self._run("wagtail", "start", "orchard", ".")
        for name, text in ADDITIONS.items():
            with (self.data / name).open("a") as file:
                file.write(text)
        for step in ("makemigrations", "migrate"):
            self._run("python", "manage.py", step)
        (self.data / "token").write_text(self._run("python", "manage.py", "shell", "-v0", "-c", NEW_TOKEN).strip())

    def _run(self, program, *arguments):
        command = [Path(self.executable).with_name(program), *arguments]
        return subprocess.check_output(command, cwd=self.data, text=True)

    def command(self):
        project = ["--pythonpath", self.data, "--settings", "orchard.settings.dev"]
        return ["runserver", "--noreload", *project, f"127.0.0.1:{self.port}"]

    def sign_in(self, _):
        self.headers = {"Authorization": f"Bearer {(self.data / 'token').read_text()}"}

    def seed(self, api):
        for section, articles in SECTIONS.items():
            parent = api.post(PAGES, page(HOME, section))["id"]
            for title, article in articles.items():
                api.post(PAGES, page(parent, title, *article, publish=title not in DRAFTS))
        for path in SHORT_LINKS:
            api.post(REDIRECTS, redirect(path, f"about/{path}"))
