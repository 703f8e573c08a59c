"""Fetch the rest of a front end while it is recorded: the files that its scripts and styles name.

Only a GET is sent, only for a name that ends as an asset's does, and only to the origin of the file that names it.
"""

import asyncio
import re
import ssl
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urldefrag, urlsplit

import httpx

from reapipe.record.chunk_names import ASSET_ENDING, named_in_script, named_in_style
from reapipe.record.exchange import Exchange, Message
from reapipe.record.recording import Recording

MOST_FILES = 5000
_AT_ONCE = 4
_ASSET = re.compile(f"{ASSET_ENDING}$", re.IGNORECASE)
_PASSED_ON = ("cookie", "authorization", "user-agent", "referer")


@asynccontextmanager
async def fetching_chunks(recording: Recording) -> AsyncIterator[None]:
    """Follow each script and style that is recorded in this block. Unless it is cancelled, it ends with the last."""
    async with httpx.AsyncClient(verify=ssl.create_default_context(), timeout=60, trust_env=False) as client:
        fetcher = _Fetcher(recording, client)
        recording.on_asset = fetcher.follow
        workers = [asyncio.create_task(fetcher.work()) for _ in range(_AT_ONCE)]
        try:
            yield
            finished = asyncio.create_task(fetcher.queue.join())
            workers.append(finished)
            for ended in (await asyncio.wait(workers, return_when=asyncio.FIRST_COMPLETED))[0]:
                ended.result()
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            recording.omissions += Counter({"chunk-not-fetched": fetcher.queue.qsize() + fetcher.passed_over})


class _Fetcher:
    def __init__(self, recording: Recording, client: httpx.AsyncClient) -> None:
        self._recording, self._client = recording, client
        self.queue: asyncio.Queue[tuple[str, Message]] = asyncio.Queue()
        self.passed_over = 0
        self._named: set[str] = set()
        self._loaded: set[str] = set()

    def follow(self, seen: Exchange) -> None:
        self._loaded.add(seen.url)
        media_type, text = seen.response.media_type, (seen.response.body or b"").decode(errors="replace")
        read = named_in_style if media_type == "text/css" else named_in_script if "script" in media_type else None
        asked = Message(tuple(pair for pair in seen.request.headers if pair[0].lower() in _PASSED_ON), b"")
        for url in (urldefrag(url).url for url in read(text, seen.url)) if read else ():
            address = urlsplit(url)
            if url not in self._named and address[:2] == urlsplit(seen.url)[:2] and _ASSET.search(address.path):
                self._named.add(url)
                if len(self._named) > MOST_FILES:
                    self.passed_over += 1
                else:
                    self.queue.put_nowait((url, asked))

    async def work(self) -> None:
        while True:
            url, asked = await self.queue.get()
            if url not in self._loaded:
                await self._fetch(url, asked)
            self.queue.task_done()

    async def _fetch(self, url: str, asked: Message) -> None:
        """A name that was no file's gets a 404 or the shell, and is not recorded."""
        started = time.time()
        try:
            response = await self._client.get(url, headers=asked.headers)
        except (httpx.HTTPError, httpx.InvalidURL):
            self.passed_over += 1
            return
        answer = Message((("content-type", response.headers.get("content-type", "")),), response.content)
        if response.status_code == 200 and "html" not in answer.media_type:
            self._recording.add(Exchange("GET", url, asked, 200, answer, started, time.time() - started))
