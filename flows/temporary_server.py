"""Where no Prefect server is running: one temporary server for all the stages of a `dvc repro`.

The first stage that needs it starts it, and it ends by itself when DVC does. Prefect alone would start one for each.
"""

import argparse
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from prefect.settings import PREFECT_API_URL, PREFECT_UI_URL, get_current_settings, temporary_settings

from flows import API_URL_FILE, PREFECT_PORT
from flows.address import new_ui
from misclass._utils.files import write_bytes
from misclass.tracking.servers import HOST, free_port, is_healthy, start_server

_SECONDS_BETWEEN_CHECKS = 0.5
_SECONDS_TO_STOP = 5
_NEW_UI_PATH = "/v2"
# The flows use no blocks, and registering them takes seconds. Memoising is off, or the server of `make up`
# would skip the registration too.
_WITHOUT_BLOCKS = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
}


@contextmanager
def ensure_server() -> Iterator[None]:
    """Let the block's flows report to the temporary server, unless Prefect knows of another."""
    settings = get_current_settings()
    if api_url := settings.api.url:
        ui_url = os.environ.get("PREFECT_UI_URL") or new_ui(str(settings.ui_url))
    else:
        api_url = _api_url(_owner())
        # It has no UI, but shares its database with the server of `make up`, which shows its flow runs later.
        port = os.environ.get("PREFECT_PORT", PREFECT_PORT)
        ui_url = os.environ.get("PREFECT_UI_URL") or f"http://{HOST}:{port}{_NEW_UI_PATH}"
    with temporary_settings({PREFECT_API_URL: api_url, PREFECT_UI_URL: ui_url}):
        yield


def _owner() -> psutil.Process:
    """The DVC process that runs this stage, or else this process."""
    this_process = psutil.Process()
    if "DVC_STAGE" in os.environ:
        with suppress(psutil.Error):
            for parent in this_process.parents():
                if "dvc" in (Path(word).stem for word in parent.cmdline()[:3]):
                    return parent
    return this_process


def _address_file(owner_pid: int) -> Path:
    return API_URL_FILE.with_name(f"api-url-{owner_pid}")


def _api_url(owner: psutil.Process) -> str:
    address_file = _address_file(owner.pid)
    if address_file.exists() and is_healthy(f"{address_file.read_text()}/health"):
        return address_file.read_text()

    print("Starting a temporary Prefect server.", flush=True)
    port = free_port()
    start_server("flows.temporary_server", [str(owner.pid)], port, "/api/health", _WITHOUT_BLOCKS)
    api_url = f"http://{HOST}:{port}/api"
    write_bytes(address_file, api_url.encode())
    return api_url


def _serve(owner: psutil.Process, host: str, port: int) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(uvicorn.Config(create_app(ephemeral=True, final=True), host, port, log_level="error"))

    def stop_after_the_owner() -> None:
        with suppress(psutil.NoSuchProcess):
            while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_SECONDS_BETWEEN_CHECKS)
        _address_file(owner.pid).unlink(missing_ok=True)
        server.should_exit = True
        time.sleep(_SECONDS_TO_STOP)
        os._exit(0)  # Prefect's services can hang while they stop

    threading.Thread(target=stop_after_the_owner, daemon=True).start()
    server.run()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("owner", type=int)
    parser.add_argument("--host")
    parser.add_argument("--port", type=int)
    arguments = parser.parse_args()
    _serve(psutil.Process(arguments.owner), arguments.host, arguments.port)
