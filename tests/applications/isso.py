"""Isso with moderation, and a small blog that embeds its widget. It has 5 threads and 25 comments."""

import sqlite3
from contextlib import closing

from tests.applications.application import Application, listens
from tests.support.ports import free_port

PASSWORD = "Throwaway-pass-1"
SETTINGS = """\
[general]
dbpath = data/comments.db
host = {blog}
max-age = 1h
[server]
listen = {url}
trusted-proxies = 127.0.0.1
[admin]
enabled = true
password = {password}
[moderation]
enabled = true
approve-if-email-previously-approved = true
[guard]
enabled = false
reply-to-self = true
"""
PAGE = """\
<!doctype html><meta charset="utf-8"><title>{title}</title><h1>{title}</h1><a href="/">All posts</a>
<script src="{url}/js/embed.min.js" data-isso="{url}/" data-isso-sorting="{order}" data-isso-reveal-on-click="3"
  data-isso-max-comments-top="4" data-isso-max-comments-nested="2"></script>
<section id="isso-thread" data-title="{title}"></section>
"""
INDEX = '<!doctype html><meta charset="utf-8"><script src="{url}/js/count.min.js" data-isso="{url}/"></script>{links}'
POSTS = {
    "pruning": ("Pruning in winter", "oldest"),
    "jam": ("Plum jam", "upvotes"),
    "bees": ("Our first bees", "newest"),
    "cider": ("Pressing cider", "oldest"),
    "frost": ("A late frost", "newest"),
    "fair": ("Harvest fair", "oldest"),
}
"""A post's title, and the order of its comments."""
COMMENTS = (
    ("pruning", None, "Mara", "Do you seal the cuts afterwards?", 3),
    ("pruning", 1, "Owen", "No, they heal better when left *open*.", 2),
    ("pruning", 1, "Mara", "Good to know, thanks.", 0),
    ("pruning", 1, "Ines", "I seal only the very large ones.", -1),
    ("pruning", None, "Tom", "Never prune plums in winter.", 5),
    ("pruning", None, None, "Which saw is that in the picture?", 0),
    ("pruning", None, "Priya", "My pear tree has never looked better.", 1),
    ("pruning", None, "Ines", "A post on grafting next, please.", 0),
    ("pruning", None, "Lars", "How much may I take off in one year?", None),
    ("jam", None, "Priya", "I used half the sugar and it still set.", 2),
    ("jam", None, "Tom", "Add a stick of **cinnamon**.", 6),
    ("jam", 11, "Mara", "Star anise works too.", 1),
    ("jam", None, None, "Too sweet for me.", -2),
    ("jam", None, "Ines", "How long does a jar keep?", 0),
    ("jam", None, "Owen", "Damsons make a sharper one.", 4),
    ("jam", None, "Deals", "Cheap jars, click here now", None),
    ("bees", None, "Owen", "Two hives are easier than one.", 1),
    ("bees", 17, "Priya", "Why is that?", 0),
    ("bees", None, "Mara", "Will you sell the honey?", 3),
    ("bees", None, "Yuki", "Mine swarmed in the first May.", None),
    ("cider", None, "Tom", "Windfalls are fine if you wash them.", 2),
    ("cider", None, "Ines", "Can we bring our own apples?", 0),
    ("cider", 22, "Noor", "I would like to know that too.", None),
    ("frost", None, "Priya", "We lost all the apricot blossom.", 1),
    ("frost", None, "Mara", "Fleece saved most of ours.", 0),
)
"""A post, a parent, an author, a text and a score. A comment with no score waits for moderation."""
OPENED = 1797401794.8950505
"""When the blog began, so that every seeding dates its comments alike."""
WEBSITES = {"Owen": "https://orchard.example", "Tom": "https://tom.example/garden"}


def comment(post, author, text, parent=None, website=None):
    email = author and f"{author.lower()}@mail.example"
    person = {"author": author, "email": email, "website": website}
    return person | {"text": text, "parent": parent, "title": POSTS[post][0], "notification": 0}


class Isso(Application):
    program = "isso"
    install = "python -m venv $TOOLS/isso && $TOOLS/isso/bin/pip install isso==0.14.0"
    usual_port = 8080
    health = "/info"
    api_paths = ("/?", "/new", "/count", "/config", "/preview", "/id/")

    def prepare(self):
        self._blog_port = free_port()
        blog = f"http://127.0.0.1:{self._blog_port}"
        (self.folder / "isso.cfg").write_text(SETTINGS.format(blog=blog, url=self.url, password=PASSWORD))
        for post, (title, order) in POSTS.items():
            page = self.folder / "blog" / post / "index.html"
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(PAGE.format(title=title, order=order, url=self.url))
        links = "".join(
            f'<p>{title}: <a href="/{post}/#isso-thread">Comments</a>' for post, (title, _) in POSTS.items()
        )
        (self.folder / "blog/index.html").write_text(INDEX.format(url=self.url, links=links))

    def start_services(self):
        server = [self.find("python"), "-m", "http.server", "-b", "127.0.0.1", "-d", "blog", self._blog_port]
        self.launch(server, lambda: listens(self._blog_port))

    def command(self):
        return ["-c", "isso.cfg", "run"]

    def seed(self, api):
        for key, (post, parent, author, text, _) in enumerate(COMMENTS, 1):
            body = comment(post, author, text, parent, WEBSITES.get(author))
            api.post(f"/new?uri=/{post}/", body, headers={"X-Forwarded-For": f"10.0.{key}.1"})
        with closing(sqlite3.connect(self.data / "comments.db")) as database, database:
            for key, (*_, score) in enumerate(COMMENTS, 1):
                mode, score = (2, 0) if score is None else (1, score)
                database.execute(
                    "update comments set mode = ?, likes = ?, dislikes = ?, created = ? where id = ?",
                    (mode, max(score, 0), max(-score, 0), OPENED + key * 41_017.37, key),
                )
