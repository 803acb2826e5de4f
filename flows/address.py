"""Telling other programs where the Prefect server of `make up` is, and finding its UI. It imports no Prefect."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urljoin

import requests

from misclass._utils.files import starts_with, write_bytes
from misclass.tracking.servers import is_healthy

SETTINGS_FILE = Path("prefect.toml")  # the command `prefect` reads it in the working folder
_OUR_HEADING = b"# Written by `make up`, and removed when that ends."
_SECONDS_TO_ANSWER = 20


def api_url_file() -> Path:
    """Where the flows look for the server's address."""
    return Path(os.environ["PREFECT_HOME"], "api-url")


@contextmanager
def announce(api_url: str, ui_url: str) -> Iterator[None]:
    """Lead the flows and the command `prefect` to a server, for as long as the block lasts."""
    files = {api_url_file(): api_url.encode()}
    if SETTINGS_FILE.exists() and not starts_with(SETTINGS_FILE, _OUR_HEADING):
        print(f"{SETTINGS_FILE} is your own, so it stays. For the command prefect, export PREFECT_API_URL={api_url}")
    else:
        files[SETTINGS_FILE] = _OUR_HEADING + f'\nui_url = "{ui_url}"\napi.url = "{api_url}"\n'.encode()

    try:
        for path, content in files.items():
            write_bytes(path, content)
        yield
    finally:
        for path in files:
            path.unlink(missing_ok=True)


def use_running_server() -> None:
    """Report to the server of `make up` if it is there, which spares starting a temporary one."""
    if "PREFECT_API_URL" in os.environ:
        return
    if api_url_file().exists() and is_healthy(f"{api_url_file().read_text()}/health"):
        os.environ["PREFECT_API_URL"] = api_url_file().read_text()
    elif starts_with(SETTINGS_FILE, _OUR_HEADING):  # `make up` was killed, so the address in it leads nowhere
        os.environ["PREFECT_API_URL"] = ""


def new_ui(ui_url: str) -> str:
    """Where a server's new UI is. While it still has the old one, a link that goes past the front page opens that."""
    with suppress(requests.RequestException):
        settings = requests.get(f"{ui_url}/ui-settings", timeout=_SECONDS_TO_ANSWER).json()
        return urljoin(ui_url, settings.get("v2_base_url") or "").rstrip("/")
    return ui_url
