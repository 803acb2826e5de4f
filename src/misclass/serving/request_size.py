"""Refusing a request that is too large to be answered in time, before it is read."""

import json
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Message, Receive, Scope, Send

_CONTENT_TOO_LARGE = 413
_MEGABYTE = 1_000_000


@dataclass
class SizeLimited:
    """An ASGI application that hands on only the requests of at most so many `megabytes`."""

    app: "ASGIApp"
    megabytes: int

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        """Answer one request."""
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        max_bytes = self.megabytes * _MEGABYTE
        if int(dict(scope["headers"]).get(b"content-length", 0)) > max_bytes:
            return await self._refuse(send)

        # A body that is sent in chunks declares no length.
        messages: deque[Message] = deque()
        byte_count = 0
        while not messages or messages[-1].get("more_body"):
            messages.append(await receive())
            byte_count += len(messages[-1].get("body", b""))
            if byte_count > max_bytes:
                return await self._refuse(send)

        async def receive_again() -> "Message":
            return messages.popleft() if messages else await receive()

        return await self.app(scope, receive_again, send)

    async def _refuse(self, send: "Send") -> None:
        """Answer in the shape of MLflow's own errors."""
        message = (
            f"The request is too large: the limit is {self.megabytes:,} MB. Send fewer rows at a time, use "
            "`misclass predict` for a file, or raise --max-request-mb."
        )
        body = json.dumps({"error_code": "RESOURCE_EXHAUSTED", "message": message}).encode()
        headers = [(b"content-type", b"application/json"), (b"content-length", str(len(body)).encode())]
        await send({"type": "http.response.start", "status": _CONTENT_TOO_LARGE, "headers": headers})
        await send({"type": "http.response.body", "body": body})
