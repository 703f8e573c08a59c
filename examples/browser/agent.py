"""Do a task by clicking through a copy's web interface, and get its reward. docs/ui.md has the commands.

python agent.py SERVER_URL tasks.json
"""

import asyncio
import json
import shutil
import sys
from pathlib import Path

from playwright.async_api import Page, async_playwright

from reapipe.training.client import Client


async def agent(page: Page) -> None:
    """In place of a model, which would get the episode's instruction and the page."""
    async with page.expect_response("**/todos"):
        await page.get_by_label("Buy ink").click()
    van = page.get_by_role("listitem").filter(has_text="Book a van")
    await van.get_by_role("button", name="Delete").click()
    await van.wait_for(state="detached")


async def main(server: str, task_file: str) -> None:
    (task,) = json.loads(Path(task_file).read_bytes())["tasks"]
    async with Client(server) as client, async_playwright() as playwright:
        episode = await client.start(task=task)
        print(episode.instruction)
        print("Reward before:", (await episode.score())["reward"])

        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page()
        await page.goto(episode.browser_url, wait_until="networkidle")
        await agent(page)
        print("Reward after:", (await episode.score())["reward"])
        await episode.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
