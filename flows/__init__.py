"""The Prefect flows. Run them from the project's root, as `python -m flows.train networks`.

Prefect reads its settings when it is imported. So they are made here, before any of the flows' modules runs.
"""

import os
from pathlib import Path

from flows.address import api_url_file, use_running_server
from misclass._utils.processes import collect_garbage_less
from misclass.tracking.servers import HOST

PARAMS = Path("params.yaml")
OUTPUTS = Path("outputs")
PREFECT_PORT = 4200


def _configure_prefect() -> None:
    """Keep Prefect's state in the project and its telemetry off, unless the user has said otherwise."""
    settings = {
        "PREFECT_HOME": str(Path(".prefect").absolute()),
        "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "true",
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
        "PREFECT_LOGGING_EXTRA_LOGGERS": "misclass",
        "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",  # that logger is used outside the flows too
        "DO_NOT_TRACK": "true",
    }
    for name, value in settings.items():
        os.environ.setdefault(name, value)


def _bypass_proxies() -> None:
    """Keep the calls to our own servers away from an HTTP proxy, which could not reach them."""
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if exempt != "*" and HOST not in exempt.split(","):
        os.environ |= dict.fromkeys(["no_proxy", "NO_PROXY"], f"{exempt},{HOST}".removeprefix(","))


collect_garbage_less()
_configure_prefect()
_bypass_proxies()
use_running_server()
API_URL_FILE = api_url_file()
