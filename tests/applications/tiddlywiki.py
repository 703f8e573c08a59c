"""TiddlyWiki's server, with 16 tiddlers. The page loads each text when it is first shown."""

import subprocess
import time
from pathlib import Path
from urllib.parse import quote

from tests.applications.application import Application

TIDDLERS = {  # tags, text and further fields
    "Apple": (["Fruit", "Autumn"], "Keeps until March in the [[Cold room]].", {"colour": "red"}),
    "Pear": (["Fruit", "Autumn"], "Pick it while it is still hard.", {"colour": "green"}),
    "Plum": (["Fruit", "Summer"], "Thin the crop in June.", {"colour": "purple"}),
    "Cherry": (["Fruit", "Summer"], "Net the trees against birds.", {"colour": "red"}),
    "Quince": (["Fruit", "Autumn"], "Too hard to eat raw.", {"colour": "yellow"}),
    "Gooseberry": (["Fruit"], "Watch for sawfly.", {}),
    "Plum jam": (["Recipe"], "Equal weights of [[Plum]] and sugar.", {"minutes": "45"}),
    "Apple crumble": (["Recipe", "Sunday lunch"], "Butter, flour and six of [[Apple]].", {"minutes": "50"}),
    "Quince paste": (["Recipe"], "Stir for a very long time.", {"minutes": "180"}),
    "Cold room": (["Place"], "Four degrees, behind the barn.", {}),
    "North slope": (["Place"], "Clay, with 120 trees.", {"soil": "clay"}),
    "River bend": (["Place"], "Floods in February.", {"soil": "loam"}),
    "Mend the gate": (["Task"], "The lower hinge is loose.", {}),
    "Order twine": (["Task"], "Twenty balls.", {}),
    "Pruning/Winter": (["Task", "Winter work"], "Apples and pears only.", {}),
    "Visitors": ([], "The school comes in May.", {}),
}


def address(title, under="recipes"):
    return f"/{under}/default/tiddlers/{quote(title, safe='')}"


class TiddlyWiki(Application):
    program = "tiddlywiki"
    install = "npm install --global --prefix $TOOLS/tiddlywiki tiddlywiki@5.4.1"
    usual_port = 8080
    health = "/status"
    api_paths = ("/status", "/recipes/", "/bags/")

    def prepare(self):
        command = [self.executable, self.data, "--init", "server"]
        subprocess.run(command, env=self.environment(), check=True, capture_output=True)
        self.headers = {"X-Requested-With": "TiddlyWiki"}

    def command(self):
        lazy = "root-tiddler=$:/core/save/lazy-all"
        return [self.data, "--listen", f"port={self.port}", "anon-username=mara", lazy]

    def environment(self):
        inherited = super().environment()
        return inherited | {"PATH": f"{inherited['PATH']}:{Path(self.find('node')).parent}"}

    def seed(self, api):
        for day, (title, (tags, text, fields)) in enumerate(TIDDLERS.items(), 1):
            clock = f"202608{day:02}0930{day * 3:02}{day * 37:03}"
            stamps = {"created": clock, "creator": "ines", "modified": clock, "modifier": "ines"}
            api.put(address(title), stamps | {"title": title, "tags": tags, "text": text, "fields": fields})
        while len(list((self.data / "tiddlers").glob("*.tid"))) < len(TIDDLERS):  # they are saved one at a time
            time.sleep(0.2)
        time.sleep(1)
