"""Verdaccio: packages, versions and tags. Its web UI only reads, so the capture clicks there and writes with npm."""

from tests.applications.application import Api
from tests.applications.verdaccio import Verdaccio, npm, publish
from tests.applications.visitor import Visitor
from tests.support.recording import need_chromium

APPLICATION = Verdaccio
WEB = "/-/verdaccio/data"


def look(api, words, names):
    """Search in the web UI and open packages. Only its data calls go through the recorder, as npm's do."""
    executable, url = need_chromium(), f"http://127.0.0.1:{Verdaccio.usual_port}"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=executable) as browser:
        page = browser.new_page(viewport={"width": 1600, "height": 2400}, locale="en-US")
        recorder = str(api.base_url).rstrip("/")
        page.route(f"{url}{WEB}/**", lambda route: route.continue_(url=route.request.url.replace(url, recorder)))
        visitor = Visitor(page, url)
        visitor.go("/")
        for word in words:
            page.get_by_role("combobox").fill(word)
            page.wait_for_timeout(1000)
            visitor.rest()
        for name in names:
            visitor.go(f"/-/web/detail/{name}")


def capture(api):
    look(
        api, ["crate", "fruit"], ["crate-counter", "fruit-prices", "@orchard/theme", "crate-counter/v/1.0.0", "ripenes"]
    )
    npm(api, "whoami")
    for name in ("crate-counter", "van-routes", "@orchard/units", "ripeness", "crate-labels"):
        npm(api, "view", name)
    npm(api, "view", "fruit-name", fails=True)
    npm(api, "search", "crate")
    npm(api, "dist-tag", "ls", "van-routes")
    publish(api, "plum-stones", "1.0.0", "Counts stones")
    npm(api, "view", "plum-stones")
    publish(api, "fruit-prices", "1.0.1", "This week's prices", fails=True)
    publish(api, "fruit-prices", "1.1.0", "This week's prices")
    publish(api, "@orchard/icons", "0.1.0", "Pictures of fruit")
    publish(api, "plum-stones", "2.0.0-beta.1", "Counts and weighs stones", "--tag", "next")
    npm(api, "dist-tag", "add", "fruit-prices@1.0.1", "stable")
    npm(api, "dist-tag", "add", "@orchard/theme@2.0.0", "classic")
    npm(api, "dist-tag", "rm", "van-routes", "legacy")
    npm(api, "dist-tag", "ls", "van-routes")
    npm(api, "dist-tag", "ls", "plum-stone", fails=True)
    npm(api, "deprecate", "crate-counter@1.0.0", "It miscounts")
    npm(api, "unpublish", "crate-labels@0.1.0")
    npm(api, "view", "crate-labels")
    npm(api, "unpublish", "frost-alarm", "--force")
    npm(api, "view", "frost-alarm", fails=True)
    npm(api, "search", "stones")
    look(api, ["plum"], ["plum-stones", "fruit-prices"])


def web(api, *paths, status=None):
    """The web UI's routes do not take npm's token, so these calls are anonymous, as they are in the capture."""
    with Api(api.base_url, {}) as anonymous:
        for path in paths:
            anonymous.get(f"{WEB}/{path}", status=status)


def reads(api):
    for name in ("fruit-prices", "fruit-names", "@orchard/theme", "frost-alarm"):
        npm(api, "view", name)
    for name in ("crate-counter", "ripeness", "@orchard/units", "crate-labels"):
        npm(api, "dist-tag", "ls", name)
    for word in ("fruit", "van", "orchard"):
        npm(api, "search", word)
    web(api, "search/van", "search/orchard", "search/frost", "search/labels", "packages")
    for name in ("van-routes", "ripeness", "@orchard/units", "crate-labels"):
        web(api, f"sidebar/{name}", f"package/readme/{name}")
    web(api, "sidebar/van-routes?v=1.2.0")


def writes(api):
    publish(api, "pear-shapes", "0.3.0", "Sorts pears by shape")
    npm(api, "view", "pear-shapes")
    web(api, "sidebar/pear-shapes", "package/readme/pear-shapes")
    publish(api, "ripeness", "1.0.0", "Guesses ripeness from colour and smell")
    npm(api, "view", "ripeness")
    npm(api, "dist-tag", "add", "crate-labels@0.1.0", "old")
    npm(api, "dist-tag", "ls", "crate-labels")
    npm(api, "dist-tag", "rm", "crate-counter", "stable")
    npm(api, "dist-tag", "ls", "crate-counter")
    npm(api, "deprecate", "van-routes@1.2.0", "It forgets the ferry")
    npm(api, "view", "van-routes")
    npm(api, "unpublish", "fruit-names", "--force")
    web(api, "packages", "search/fruit")
    npm(api, "search", "pear")


def errors(api):
    for name in ("banana-boats", "@orchard/fonts", "crate-count"):
        npm(api, "view", name, fails=True)
        web(api, f"sidebar/{name}", f"package/readme/{name}", status=404)
    npm(api, "dist-tag", "ls", "melon-sizes", fails=True)
    npm(api, "search", "banana")
    web(api, "search/mango")
    publish(api, "van-routes", "1.3.0", "Plans delivery rounds", fails=True)
    publish(api, "@orchard/units", "1.0.0", "Bushels and pounds", fails=True)
    publish(api, "fig-leaves", "1.0.0", "Covers things up")
    publish(api, "fig-leaves", "1.0.0", "Covers more up", fails=True)
    npm(api, "unpublish", "ripeness", "--force")
    npm(api, "view", "ripeness", fails=True)
    npm(api, "dist-tag", "ls", "ripeness", fails=True)
    web(api, "sidebar/ripeness", status=404)
    web(api, "packages")


def tasks(api):
    # Try a version under a tag, and then make it the latest.
    publish(api, "van-routes", "2.0.0", "Plans rounds for two vans", "--tag", "next")
    npm(api, "dist-tag", "add", "van-routes@2.0.0", "latest")
    npm(api, "dist-tag", "rm", "van-routes", "next")
    npm(api, "dist-tag", "ls", "van-routes")
    web(api, "sidebar/van-routes")

    # Move a package into the scope.
    publish(api, "@orchard/frost", "1.0.0", "Warns of cold nights")
    npm(api, "deprecate", "frost-alarm@1.0.0", "Use @orchard/frost")
    web(api, "search/frost")
    npm(api, "view", "frost-alarm")

    # Withdraw a version, and publish a mended one.
    npm(api, "unpublish", "fruit-prices@1.0.1")
    publish(api, "fruit-prices", "1.0.2", "Prices with tax")
    npm(api, "view", "fruit-prices")
    web(api, "package/readme/fruit-prices", "packages")
