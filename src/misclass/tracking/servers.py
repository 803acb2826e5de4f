"""Starting, checking and stopping servers on loopback."""

import errno
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

from misclass.errors import MisclassError

HOST = "127.0.0.1"
_STARTUP_SECONDS = 180
_SECONDS_BETWEEN_CHECKS = 0.3
_CHECK_SECONDS = 2
_STOP_SECONDS = 5
_QUOTED_CHARACTERS = 1500  # from the end of what a failed server printed
_GUARD = f"import sys; sys.stdin.read(); from {__name__} import stop; stop(int(sys.argv[1]))"


def require_free(port: int, host: str = HOST) -> None:
    """Refuse a port that cannot be listened on."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRNOTAVAIL:
            raise MisclassError(f"{host} is not an address of this machine. Give one that is.") from error
        raise MisclassError(f"Port {port} is in use or not allowed. Stop what uses it, or choose another.") from error


def free_port() -> int:
    """A port that nothing listens on at this moment."""
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def is_healthy(url: str) -> bool:
    """Whether a health check of a server on this machine succeeds."""
    with requests.Session() as session:
        session.trust_env = False  # never through a proxy
        try:
            return session.get(url, timeout=_CHECK_SECONDS).ok
        except requests.RequestException:
            return False


@contextmanager
def run_server(
    module: str, arguments: list[str], port: int, health_path: str, variables: Mapping[str, str] | None = None
) -> Iterator[None]:
    """Do as `start_server`. On leaving, stop the server and all that it started, even if this process is killed."""
    process = start_server(module, arguments, port, health_path, variables)
    # The guard's standard input closes when this process ends, however that happens.
    guard = subprocess.Popen(
        [sys.executable, "-c", _GUARD, str(process.pid)], stdin=subprocess.PIPE, start_new_session=True
    )
    try:
        yield
    finally:
        stop(process.pid)
        guard.kill()
        guard.communicate()


def start_server(
    module: str, arguments: list[str], port: int, health_path: str, variables: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """Start a server and wait until it answers.

    Parameters
    ----------
    module : str
        Is run as `python -m MODULE ARGUMENTS --host 127.0.0.1 --port PORT`.
    arguments : list of str
        The module's other arguments.
    port : int
        The port to listen on.
    health_path : str
        The path of the server's health check, such as "/health".
    variables : mapping of str to str, optional
        Added to its environment.
    """
    require_free(port)
    command = [sys.executable, "-m", module, *arguments, "--host", HOST, "--port", str(port)]
    environment = _environment() | dict(variables or {})
    with tempfile.TemporaryFile() as output:
        # In a session of its own it does not get the terminal's Ctrl-C, so we decide when it stops.
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
        try:
            if not _becomes_healthy(process, f"http://{HOST}:{port}{health_path}"):
                output.seek(0)
                printed = output.read().decode(errors="replace")
                raise MisclassError(f"{module} did not start:\n{printed[-_QUOTED_CHARACTERS:]}")
        except BaseException:
            stop(process.pid)
            raise
    return process


def stop(pid: int) -> None:
    """End a process and its descendants, politely at first."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        alive = [root, *root.children(recursive=True)]
        for end_process in (psutil.Process.terminate, psutil.Process.kill):
            for process in alive:
                with suppress(psutil.NoSuchProcess):
                    end_process(process)
            _, alive = psutil.wait_procs(alive, timeout=_STOP_SECONDS)


def _environment() -> dict[str, str]:
    """Ours, with this Python's programs first on the PATH, because servers start helpers by bare name."""
    programs = str(Path(sys.executable).parent)
    return os.environ | {"PATH": os.pathsep.join([programs, os.environ.get("PATH", "")])}


def _becomes_healthy(process: subprocess.Popen[bytes], health_url: str) -> bool:
    deadline = time.monotonic() + _STARTUP_SECONDS
    while not is_healthy(health_url):
        has_ended = process.poll() is not None
        if has_ended or time.monotonic() > deadline:
            return False
        time.sleep(_SECONDS_BETWEEN_CHECKS)
    return True
