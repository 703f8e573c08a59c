"""MediaWiki on SQLite, with 14 articles in 4 categories, some of them edited since."""

import subprocess
from pathlib import Path

from tests.applications.application import Application

HOME = Path("/usr/share/mediawiki")
ACCOUNT = {"lgname": "Admin", "lgpassword": "Throwaway-pass-1"}
SETTINGS = """
$wgRateLimits = [];
$wgJobRunRate = 0;
$wgPingback = false;
$wgEnableEmail = false;
$wgDefaultUserOptions["watchcreations"] = $wgDefaultUserOptions["watchdefault"] = 0;
$wgUploadDirectory = "{data}/images";
$wgCacheDirectory = "{folder}/cache";
"""
PAGES = {
    "Apple": ("Fruit", "Keeps until March in the [[Cold store]]."),
    "Pear": ("Fruit", "Picked hard and ripened in the [[Cold store]]."),
    "Plum": ("Fruit", "Grows on the [[North slope]]. Good for [[Plum jam]]."),
    "Cherry": ("Fruit", "Needs a net in June, and a [[Ladder]]."),
    "Quince": ("Fruit", "Too hard to eat raw."),
    "Plum jam": ("Recipes", "Four parts of [[Plum]] to three of sugar."),
    "Cider": ("Recipes", "Put any windfall [[Apple]] through the [[Press]]."),
    "Chutney": ("Recipes", "[[Apple]], onion, vinegar and sugar."),
    "Ladder": ("Tools", "Hangs on the wall of the [[Barn]]."),
    "Press": ("Tools", "Holds twenty litres. It stands in the [[Barn]]."),
    "Shears": ("Tools", "Sharpen them each winter."),
    "Barn": ("Places", "The roof drips in winter."),
    "Cold store": ("Places", "Kept at three degrees."),
    "North slope": ("Places", "Clay soil, with a late frost."),
}
LATER = {"Apple": "Ours are mostly russets.", "Cider": "Leave it until spring.", "Barn": "The key is in the office."}


def article(category, text):
    return f"{text}\n\n[[Category:{category}]]"


def act(api, action, *, fails=False, **values):
    """A write. It raises unless the answer has an `error` exactly when it `fails`."""
    token = api.headers["Watch-Token" if action == "watch" else "Edit-Token"]
    answer = api.post(
        "/api.php", data={"action": action, **values, "format": "json", "formatversion": 2, "token": token}
    )
    assert ("error" in answer) == fails, answer
    return answer


class MediaWiki(Application):
    program = "php"
    install = "apt-get install --no-install-recommends mediawiki=1:1.39.17-1+deb12u2 php-cli php-sqlite3"
    usual_port = 8080
    health = "/api.php?action=query&format=json"
    api_paths = ("/api.php",)

    def prepare(self):
        if self.seeded.exists():
            return
        options = {"dbtype": "sqlite", "dbpath": self.data, "confpath": self.data, "server": self.url}
        options |= {"scriptpath": "", "pass": ACCOUNT["lgpassword"]}
        flags = [part for name, value in options.items() for part in (f"--{name}", value)]
        command = [self.executable, HOME / "maintenance/install.php", *flags, "Orchard", ACCOUNT["lgname"]]
        subprocess.run(command, env=self.environment(), stdout=subprocess.DEVNULL, check=True)
        with (self.data / "LocalSettings.php").open("a") as settings:
            settings.write(SETTINGS.format(data=self.data, folder=self.folder))

    def command(self):
        return ["-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{self.port}", "-t", HOME]

    def environment(self):
        return super().environment() | {"MW_CONFIG_FILE": str(self.data / "LocalSettings.php")}

    def sign_in(self, api):
        def token(kind):
            return api.get(f"{self.health}&meta=tokens&type={kind}")["query"]["tokens"][f"{kind}token"]

        api.headers.pop("Cookie", None)
        api.post("/api.php", data=ACCOUNT | {"action": "login", "format": "json", "lgtoken": token("login")})
        cookies = "; ".join(f"{name}={value}" for name, value in api.cookies.items())
        tokens = {"Edit-Token": token("csrf"), "Watch-Token": token("watch")}  # only `act` reads these
        self.headers = {"Cookie": cookies} | tokens

    def seed(self, api):
        for title, row in PAGES.items():
            act(api, "edit", title=title, text=article(*row), summary="Start the page")
        for title, text in LATER.items():
            act(api, "edit", title=title, appendtext=f"\n{text}", summary="Add a note")
        for title in ("Apple", "Cold store"):
            act(api, "watch", titles=title)
