"""Hold a WebSocket or an event stream open, and send nothing on it."""

import asyncio

from reapipe.serve.wire import Message, Quiet, Receive, Send


async def stay_quiet(reply: Quiet, scope: Message, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        # A browser gives up on a socket that takes none of the protocols it offered.
        await send({"type": "websocket.accept", "subprotocol": next(iter(scope["subprotocols"]), None)})
        await _until_gone(receive)
        return
    await send({"type": "http.response.start", "status": reply.status, "headers": reply.headers})
    await send({"type": "http.response.body", "body": reply.body, "more_body": True})
    endings = [asyncio.ensure_future(_until_gone(receive)), asyncio.ensure_future(reply.stopping.wait())]
    await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
    for ending in endings:
        ending.cancel()
    await send({"type": "http.response.body", "body": b""})


async def _until_gone(receive: Receive) -> None:
    while not (await receive())["type"].endswith("disconnect"):
        pass
