"""Take docs/ui.png: Mailpit beside its copy. Run `python -m tests.applications.tours.picture docs/ui.png`."""

import base64
import sys
import tempfile
from pathlib import Path

from tests.applications.tours.running import chromium, record, tour_of, touring
from tests.support.serving import serving

SHEET = """<body style="margin: 0; display: flex; gap: 16px; padding: 12px; font: 600 18px sans-serif">{}</body>"""
FIGURE = (
    """<div>{}<br><img style="width: 780px; margin-top: 8px; border: 1px solid #999" src="data:;base64,{}"></div>"""
)


def picture_of(kind, browser, url, folder):
    """After changes that the recording never made."""
    with touring(kind, browser, url, folder) as tour:
        tour.page.set_viewport_size({"width": 1220, "height": 640})
        tour.add_tag("Holiday plans", "summer")
        tour.with_open("Delete", "Invoice for May")
        tour.inbox()
        tour.page.mouse.move(0, 0)
        tour.rest()
        return base64.b64encode(tour.page.screenshot()).decode()


def main(output):
    kind = tour_of("mailpit")
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folder = Path(scratch)
        with kind.application(folder) as application:
            record(kind, browser, application.url, folder / "mailpit.har")
            application.restore()
            pictures = {"Mailpit": picture_of(kind, browser, application.url, folder)}
        with serving(folder / "mailpit.har", "--ui") as server:
            pictures["Its clone, with Mailpit stopped"] = picture_of(kind, browser, server.browser_url, folder)
        sheet = browser.new_page(viewport={"width": 1604, "height": 466})
        sheet.set_content(SHEET.format("".join(FIGURE.format(*picture) for picture in pictures.items())))
        sheet.screenshot(path=output)


if __name__ == "__main__":
    main(sys.argv[1])
