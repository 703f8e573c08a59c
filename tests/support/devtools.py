"""Save a HAR as a person does: by the export of Chromium's own developer tools, opened on the page."""

import socket
from contextlib import contextmanager

import httpx

_OPEN_NETWORK_LOG = """async () => {
    window.SDK = await import("./core/sdk/sdk.js");
    window.log = (await import("./models/logs/logs.js")).NetworkLog.NetworkLog.instance();
}"""
_TARGETS = "() => SDK.TargetManager.TargetManager.instance().targets().map(target => target.type())"
_EXPORT = """async () => {
    const [HAR, Common] = await Promise.all([import("./models/har/har.js"), import("./core/common/common.js")]);
    let text = "";
    const file = {write: async part => { text += part }, close: async () => {}};
    await HAR.Writer.Writer.write(file, log.requests(), {sanitize: true}, new Common.Progress.Progress());
    return text;
}"""


@contextmanager
def inspected_page(chromium, url, har, ready="true"):
    """A page with the developer tools open from when `ready` holds in it. Its HAR is saved when the block ends."""
    from playwright.sync_api import sync_playwright

    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    flags = [f"--remote-debugging-port={address.split(':')[1]}", f"--remote-allow-origins=http://{address}"]
    flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=flags) as browser:
        page, tools = browser.new_page(), browser.new_page()
        page.goto(url)
        page.wait_for_function(ready)
        targets = httpx.get(f"http://{address}/json", trust_env=False).json()
        (target,) = (each["id"] for each in targets if each["url"] == page.url)
        tools.goto(f"http://{address}/devtools/devtools_app.html?ws={address}/devtools/page/{target}&panel=network")
        tools.evaluate(_OPEN_NETWORK_LOG)
        _wait(tools, f"({_TARGETS})().length >= {1 + len(page.context.service_workers)}")
        tools.wait_for_timeout(1000)
        yield page
        tools.wait_for_timeout(500)
        _wait(tools, "log.requests().every(request => request.finished)")
        har.write_text(tools.evaluate(_EXPORT), "utf-8")


def _wait(page, condition):
    """Playwright's own way to wait needs `eval`, which the developer tools do not allow."""
    for _ in range(300):
        if page.evaluate(condition):
            return
        page.wait_for_timeout(100)
    raise TimeoutError(condition)
