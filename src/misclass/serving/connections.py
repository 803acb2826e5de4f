"""Dropping clients that stall. uvicorn alone waits for ever for a request's headers and its body."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

_SECONDS_OF_SILENCE = 10
_LEAST_BYTES_A_SECOND = 1000
_SECONDS_BETWEEN_CHECKS = 0.5


class ImpatientProtocol(H11Protocol):
    """A connection that is dropped if the client is too slow in sending its request, or in taking its answer.

    The client has an allowance of seconds, which runs down while the server waits for it. Each byte that moves tops
    it up a little, so a large body may take its time, and a byte now and then does not keep a connection open.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        """Start the checks."""
        super().connection_made(transport)
        self._seconds_left: float = _SECONDS_OF_SILENCE
        self._bytes_unsent = 0
        self._next_check = self.loop.call_later(_SECONDS_BETWEEN_CHECKS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        """End the checks."""
        self._next_check.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        """Credit the client with what it sent."""
        self._credit(len(data))
        super().data_received(data)

    def on_response_complete(self) -> None:
        """Give the next request a full allowance."""
        self._seconds_left = _SECONDS_OF_SILENCE
        super().on_response_complete()

    def _credit(self, byte_count: int) -> None:
        self._seconds_left = min(self._seconds_left + byte_count / _LEAST_BYTES_A_SECOND, _SECONDS_OF_SILENCE)

    def _check(self) -> None:
        bytes_unsent = self.transport.get_write_buffer_size()
        self._credit(max(self._bytes_unsent - bytes_unsent, 0))
        self._bytes_unsent = bytes_unsent
        if bytes_unsent or self.conn.their_state in (h11.IDLE, h11.SEND_BODY):
            self._seconds_left -= _SECONDS_BETWEEN_CHECKS

        if self._seconds_left <= 0:
            self.transport.abort()
        else:
            self._next_check = self.loop.call_later(_SECONDS_BETWEEN_CHECKS, self._check)
