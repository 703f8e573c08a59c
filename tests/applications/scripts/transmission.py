"""Transmission: torrents, their files, the queue and the settings. The capture clicks through its web UI."""

from pathlib import PurePosixPath

from tests.applications.transmission import TORRENTS, Transmission, add, rpc, torrent_file

APPLICATION = Transmission
METADATA = ("addedDate", "name", "totalSize")
STATS = (
    *("error", "errorString", "eta", "isFinished", "isStalled", "leftUntilDone", "metadataPercentComplete"),
    *("peersConnected", "peersGettingFromUs", "peersSendingToUs", "percentDone", "queuePosition", "rateDownload"),
    *("rateUpload", "recheckProgress", "seedRatioMode", "seedRatioLimit", "sizeWhenDone", "status", "trackers"),
    *("downloadDir", "uploadedEver", "uploadRatio", "webseedsSendingToUs"),
)
MORE_STATS = (
    *("activityDate", "corruptEver", "desiredAvailable", "downloadedEver", "fileStats", "haveUnchecked", "haveValid"),
    *("peers", "startDate", "trackerStats"),
)
MORE_INFO = ("comment", "creator", "dateCreated", "files", "hashString", "isPrivate", "pieceCount", "pieceSize")


class Screen:
    """The web UI. Each action waits for the calls that it causes."""

    def __init__(self, page):
        self.page = page

    def click(self, *selectors, **options):
        for selector in selectors:
            self.page.locator(selector).first.click(**options)
            self.page.wait_for_timeout(1200)

    def reload(self):
        self.page.reload()
        self.page.wait_for_timeout(2500)

    def select(self, name, **options):
        self.click(f".torrent_name:text-is('{name}')", **options)

    def command(self, name, command):
        self.select(name)
        self.select(name, button="right")
        self.click(f"[data-command={command}]")

    def rename(self, name, new_name):
        self.command(name, "rename")
        self.page.fill("#torrent_rename_name", new_name)
        self.click("#rename_confirm_button")

    def move(self, name, folder):
        self.command(name, "move")
        self.page.fill("#torrent_path", folder)
        self.click("#move_confirm_button")

    def upload(self, content, start):
        self.click("#toolbar-open")
        file = {"name": "upload.torrent", "mimeType": "application/x-bittorrent", "buffer": content}
        self.page.set_input_files("#torrent_upload_file", file)
        self.page.set_checked("#torrent_auto_start", start)
        self.click("#upload_confirm_button")
        self.page.wait_for_timeout(5000)

    def set(self, name, value):
        self.page.fill(f"#{name}", value)
        self.page.keyboard.press("Tab")
        self.page.wait_for_timeout(1000)


def browse(page, url):
    screen = Screen(page)
    page.goto(f"{url}/transmission/web/")
    page.wait_for_timeout(2500)
    page.select_option("#filter-mode", "paused")
    page.select_option("#filter-mode", "all")
    screen.click("#toolbar-inspector")
    for name in ("apple-harvest", "bird-songs", "bread-recipes", "canal-maps", "choir-scores", "star-charts"):
        screen.select(name)
    screen.click("#inspector-tab-files")
    for name, control in (("canal-maps", ".high"), ("bird-songs", ".low >> nth=-1"), ("garden-plans", "input")):
        screen.select(name)
        screen.click(f"#inspector_file_list {control}")
        page.wait_for_timeout(2000)
    screen.click("#toolbar-inspector")
    _browse_torrents(screen)
    _browse_settings(screen)
    screen.reload()


def _browse_torrents(screen):
    screen.upload(torrent_file("mushroom-photos", {"cep.jpg": 3, "morel.jpg": 4}), start=True)
    screen.upload(torrent_file("knitting-patterns", {"hat.pdf": 1, "scarf.pdf": 1, "socks.pdf": 2}), start=False)
    screen.upload(torrent_file("bread-recipes", TORRENTS["bread-recipes"]), start=False)
    screen.upload(b"eggs, flour, butter", start=False)
    screen.click("#toolbar-inspector")
    screen.select("mushroom-photos")
    screen.select("knitting-patterns")
    screen.select("field-guide")
    screen.select("star-charts", modifiers=["Control"])
    screen.click("#toolbar-pause", "#toolbar-inspector")
    for name, command in (
        ("bird-songs", "pause_selected"),
        ("bread-recipes", "resume_selected"),
        ("apple-harvest", "pause_selected"),
        ("knitting-patterns", "resume_selected"),
        ("tide-tables", "move_top"),
        ("mushroom-photos", "move_up"),
        ("canal-maps", "move_bottom"),
        ("choir-scores", "verify"),
    ):
        screen.command(name, command)
    screen.reload()
    screen.rename("garden-plans", "allotment-plans")
    screen.rename("mushroom-photos", "autumn/mushrooms")
    screen.rename("mushroom-photos", "autumn-mushrooms")
    downloads = PurePosixPath(screen.page.input_value("#download-dir"))
    screen.move("bread-recipes", str(downloads / "kitchen"))
    screen.move("star-charts", "sky")
    screen.move("star-charts", str(downloads / "sky"))
    for name, command in (("knitting-patterns", "remove"), ("lighthouse-logs", "remove_data")):
        screen.command(name, command)
        screen.click("#dialog_confirm_button")
        screen.page.wait_for_timeout(4000)


def _browse_settings(screen):
    screen.click("#turtle-button", "#prefs-button", "#seedRatioLimited")
    screen.set("seedRatioLimit", "3")
    screen.click("#prefs-tab-speed a", "#speed-limit-down-enabled")
    screen.set("speed-limit-down", "800")
    screen.set("alt-speed-up", "20")
    screen.click("#prefs-tab-peers a")
    screen.set("peer-limit-global", "120")
    screen.click(".ui-dialog-titlebar-close:visible", "#turtle-button", "#settings_menu", "#statistics")


def listing(api):
    """Every torrent, by name, as the UI asks when it loads."""
    rows = rpc(api, "torrent-get", {"fields": ["id", *METADATA, *STATS]})["arguments"]["torrents"]
    return {row["name"]: row for row in rows}


def ids(api):
    return {name: row["id"] for name, row in listing(api).items()}


def inspect(api, *keys):
    rpc(api, "torrent-get", {"fields": ["id", *MORE_STATS, *MORE_INFO], "ids": keys})


def refresh(api, *keys):
    rpc(api, "torrent-get", {"fields": ["id", *MORE_STATS], "ids": keys})


def summary(api, *keys):
    """What the UI asks about a torrent that is new to it."""
    rpc(api, "torrent-get", {"fields": ["id", *METADATA, *STATS], "ids": keys})


def poll(api):
    rpc(api, "torrent-get", {"fields": ["id", *STATS], "ids": "recently-active"})


def act(api, method, *keys):
    rpc(api, method, {"ids": keys})


def settings(api):
    return rpc(api, "session-get")["arguments"]


def rename(api, key, name, new_name):
    rpc(api, "torrent-rename-path", {"ids": [key], "path": name, "name": new_name})


def move(api, folder, *keys):
    rpc(api, "torrent-set-location", {"move": True, "location": folder, "ids": keys})


def upload(api, name, files, folder, paused=True):
    return add(api, torrent_file(name, files), folder, paused)["arguments"]["torrent-added"]["id"]


def reads(api):
    key = ids(api)
    settings(api)
    for name in ("garden-plans", "lighthouse-logs", "field-guide"):
        inspect(api, key[name])
    for name in ("tide-tables", "canal-maps", "star-charts", "choir-scores", "apple-harvest"):
        summary(api, key[name])
    for name in ("garden-plans", "bread-recipes", "star-charts", "lighthouse-logs", "choir-scores"):
        refresh(api, key[name])
    for pair in (("apple-harvest", "bread-recipes"), ("canal-maps", "choir-scores"), ("bird-songs", "star-charts")):
        inspect(api, *(key[name] for name in pair))
    summary(api, key["field-guide"], key["bird-songs"])
    summary(api, key["bread-recipes"], key["garden-plans"], key["lighthouse-logs"])
    refresh(api, key["bird-songs"], key["canal-maps"])
    poll(api)
    rpc(api, "session-stats")


def writes(api):
    key, folder = ids(api), settings(api)["download-dir"]
    new = upload(api, "ferry-times", {"summer.csv": 1, "winter.csv": 2}, folder)
    summary(api, new)
    inspect(api, new)
    act(api, "torrent-stop", key["canal-maps"])
    summary(api, key["canal-maps"])
    act(api, "torrent-start", key["choir-scores"])
    summary(api, key["choir-scores"])
    rename(api, key["tide-tables"], "tide-tables", "harbour-tides")
    summary(api, key["tide-tables"])
    move(api, f"{folder}/orchard", key["apple-harvest"])
    summary(api, key["apple-harvest"])
    rpc(api, "torrent-set", {"ids": [key["choir-scores"]], "priority-high": [2]})
    refresh(api, key["choir-scores"])
    act(api, "queue-move-top", key["star-charts"])
    summary(api, key["star-charts"])
    act(api, "torrent-remove", key["bread-recipes"])
    listing(api)
    for change in ({"speed-limit-down": 350}, {"peer-limit-global": 90}, {"alt-speed-enabled": True}):
        rpc(api, "session-set", change)
        settings(api)


def errors(api):
    key, folder = ids(api), settings(api)["download-dir"]
    for name in ("canal-maps", "tide-tables"):
        add(api, torrent_file(name, TORRENTS[name]), folder, paused=True)
    add(api, b"<html>Not found</html>", folder, paused=False)
    add(api, torrent_file("cut-short", {"half.bin": 2})[:60], folder, paused=True)
    add(api, torrent_file("pond-life", {"newts.pdf": 2}), "ponds", paused=True)
    listing(api)
    rename(api, key["bird-songs"], "bird-songs", "sounds/birds")
    rename(api, key["choir-scores"], "choir-scores", "music/choir")
    summary(api, key["bird-songs"])
    move(api, "maps", key["canal-maps"])
    move(api, "books/plants", key["field-guide"])
    summary(api, key["canal-maps"])
    inspect(api, 77)
    summary(api, 41)
    act(api, "torrent-start", 77)
    gone = key["garden-plans"]
    act(api, "torrent-remove", gone)
    refresh(api, gone)
    act(api, "torrent-remove", gone)
    act(api, "torrent-stop", gone)
    rename(api, gone, "garden-plans", "old-plans")
    summary(api, gone, key["tide-tables"])
    rpc(api, "free-space", {"path": f"{folder}/cellar"})
    listing(api)


def tasks(api):
    rows, folder = listing(api), settings(api)["download-dir"]

    # Add a torrent, leave out one of its files, and fetch the rest first.
    new = upload(api, "train-sounds", {"diesel.wav": 5, "steam.wav": 6, "tram.wav": 2}, folder)
    inspect(api, new)
    rpc(api, "torrent-set", {"ids": [new], "files-unwanted": [0]})
    refresh(api, new)
    act(api, "queue-move-top", new)
    act(api, "torrent-start", new)
    summary(api, new)

    # Put away what is complete.
    done = [row["id"] for row in rows.values() if row["percentDone"] == 1]
    act(api, "torrent-stop", *done)
    move(api, f"{folder}/archive", *done)
    summary(api, *done)
    rename(api, rows["field-guide"]["id"], "field-guide", "field-guide-2025")
    summary(api, rows["field-guide"]["id"])

    # Drop what has not begun, and slow down for the night.
    untouched = [row["id"] for row in rows.values() if row["percentDone"] == 0]
    rpc(api, "torrent-remove", {"delete-local-data": True, "ids": untouched})
    listing(api)
    rpc(api, "session-set", {"alt-speed-up": 5})
    rpc(api, "session-set", {"alt-speed-enabled": True})
    settings(api)
    act(api, "torrent-stop", new)
    poll(api)
    act(api, "torrent-remove", new)
    listing(api)
    rpc(api, "session-stats")
