"""The server's routes, which are those of MLflow's scoring server and `/metrics`, and who may use them."""

import asyncio
import hmac
import ipaddress
import json
import os
import re
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib import metadata
from time import perf_counter

import anyio
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from misclass._utils.spelling import option
from misclass.errors import MisclassError
from misclass.io.databases import DatabaseError
from misclass.serving.answers import answer_request
from misclass.serving.bodies import TooLargeError
from misclass.serving.following import CurrentModel, Shelf, follow_shelf
from misclass.serving.metrics import Metrics
from misclass.serving.options import ServeOptions
from misclass.serving.served_log import ServedLog

_JSON = "application/json"
_PROMETHEUS = "text/plain; version=0.0.4"
_INVOCATIONS = "/invocations"
_HEALTH_CHECKS = ("/ping", "/health")
_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]*)\]|(?P<name>[^:]*))(?::\d*)?")
_MEGABYTE = 1_000_000
_LARGE_REQUESTS_AT_ONCE = 2  # of a megabyte or more; others wait, which bounds the memory
_SECONDS_TO_CLEAN_UP = 1
# MLflow's names for the statuses.
_ERROR_CODES = {
    400: "INVALID_PARAMETER_VALUE",
    401: "UNAUTHENTICATED",
    404: "ENDPOINT_NOT_FOUND",
    413: "RESOURCE_EXHAUSTED",
    500: "INTERNAL_ERROR",
    503: "TEMPORARILY_UNAVAILABLE",
}


def make_app(shelf: Shelf, options: ServeOptions, token: str | None, metrics: Metrics) -> Starlette:
    """Make the application of one worker, with its model loaded.

    Parameters
    ----------
    shelf : Shelf
        Has the model to serve.
    options : ServeOptions
        The command's.
    token : str or None
        The bearer token that all but the health checks must give.
    metrics : Metrics
        This process's.
    """
    current = CurrentModel(shelf, options, metrics)
    log = ServedLog(options.log, metrics) if options.log else None
    large_requests = anyio.CapacityLimiter(_LARGE_REQUESTS_AT_ONCE)

    def answer_and_log(content_type: str, body: bytes) -> bytes:
        served = current.served
        answer = answer_request(served, content_type, body, is_logged=log is not None)
        if log:
            log.write(answer.records)
        metrics.count_answer(served, answer)
        return answer.body

    async def invocations(request: Request) -> Response:
        try:
            body = await _receive_body(request, options.max_request_mb)
            # In a thread, so that health checks and other requests are answered meanwhile.
            limiter = large_requests if len(body) >= _MEGABYTE else None
            content_type = request.headers.get("content-type", "")
            answer = await anyio.to_thread.run_sync(answer_and_log, content_type, body, limiter=limiter)
        except DatabaseError as error:
            return _error_response(
                503, f"No answer is given unless it is logged. Send the request again later. {error}"
            )
        except TooLargeError as error:
            return _error_response(413, str(error))
        except MisclassError as error:
            return _error_response(400, str(error))
        except (ValueError, ArithmeticError) as error:  # as a library refuses a value
            return _error_response(400, f"The model cannot use these rows ({type(error).__name__}: {error}).")
        except ClientDisconnect:
            return _error_response(400, "The body is cut short.")
        except asyncio.CancelledError:
            _exit_soon()
            return _error_response(503, "The server is stopping. Send the request again.")
        return Response(answer, media_type=_JSON)

    async def health(request: Request) -> Response:
        return Response("\n", media_type=_JSON)

    async def version(request: Request) -> Response:
        return Response(metadata.version("mlflow"), media_type=_JSON)  # whose protocol this is

    async def report_metrics(request: Request) -> Response:
        return Response(metrics.report(), media_type=_PROMETHEUS)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        with follow_shelf(current, options, metrics):
            yield
        if log:
            log.close()

    return Starlette(
        routes=[
            Route(_INVOCATIONS, invocations, methods=["POST"]),
            *(Route(path, health) for path in _HEALTH_CHECKS),
            Route("/version", version),
            Route("/metrics", report_metrics),
        ],
        middleware=[Middleware(_RequestCounter, metrics), Middleware(_AccessCheck, token, is_loopback(options.host))],
        lifespan=lifespan,
        exception_handlers={HTTPException: _explain_failure, Exception: _explain_failure},
    )


def is_loopback(host: str) -> bool:
    """Tell whether a name or an IP address can only mean this machine."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass
class _RequestCounter:
    """Middleware that counts and times the requests for decisions, also those that are refused."""

    app: ASGIApp
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != _INVOCATIONS:
            return await self.app(scope, receive, send)
        started, status = perf_counter(), 500  # the answer to an exception does not pass through here

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, note_status)
        finally:
            self.metrics.count_request(status, perf_counter() - started)


@dataclass
class _AccessCheck:
    """Middleware that refuses a foreign `Host` and a wrong token, before any of the body is read."""

    app: ASGIApp
    token: str | None
    is_local: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refuse(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refuse(self, path: str, headers: Headers) -> Response | None:
        # A web page can point its own name at 127.0.0.1 (DNS rebinding), but the browser still sends that name.
        host = _HOST.fullmatch(headers.get("host", "localhost"))
        if self.is_local and not (host and is_loopback(host["name"] or host["ipv6"] or "")):
            return _error_response(400, "The Host header names another machine. Use localhost or 127.0.0.1.")

        if self.token is None or path in _HEALTH_CHECKS:
            return None
        scheme, _, given = headers.get("authorization", "").partition(" ")
        # Starlette has decoded the header as Latin-1, so this gives back the bytes that were sent.
        is_right = hmac.compare_digest(given.strip(" ").encode("latin-1"), os.fsencode(self.token))
        if scheme.lower() == "bearer" and is_right:
            return None
        response = _error_response(401, "The token is missing or wrong. Send it as Authorization: Bearer TOKEN.")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response


async def _receive_body(request: Request, max_megabytes: int) -> bytes:
    def require_small(byte_count: int) -> None:
        if byte_count > max_megabytes * _MEGABYTE:
            raise TooLargeError(
                f"The request is too large: the limit is {max_megabytes:,} MB, which {option('max_request_mb')} changes"
            )

    require_small(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for part in request.stream():  # a body that is sent in chunks declares no length
        body += part
        require_small(len(body))
    return bytes(body)


def _exit_soon() -> None:
    """End the process without waiting for the threads. Only a server that is stopping cancels a request."""
    timer = threading.Timer(_SECONDS_TO_CLEAN_UP, os._exit, [0])
    timer.daemon = True
    timer.start()


def _error_response(status: int, message: str) -> Response:
    body = {"error_code": _ERROR_CODES.get(status, "BAD_REQUEST"), "message": message}
    return Response(json.dumps(body), status, media_type=_JSON)


async def _explain_failure(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        return _error_response(500, "The model failed. The server's log has the cause.")
    response = _error_response(error.status_code, f"{error.detail}. POST rows to /invocations.")
    response.headers.update(error.headers or {})
    return response
