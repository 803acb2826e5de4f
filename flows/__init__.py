"""The Prefect flows. Run them from the project's root, as `python -m flows.train networks`.

Prefect reads its settings when it is imported, so they are made here.
"""

import os
from pathlib import Path

from misclass.tracking.servers import answers

for _name, _value in {
    "PREFECT_HOME": str(Path(".prefect").absolute()),
    "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "true",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_LOGGING_EXTRA_LOGGERS": "misclass",
    "DO_NOT_TRACK": "true",
}.items():
    os.environ.setdefault(_name, _value)

PARAMS, OUTPUTS = Path("params.yaml"), Path("outputs")
# `make up` leaves its address here, so that the pipeline's flows use it instead of a temporary server.
SERVER_NOTE = Path(os.environ["PREFECT_HOME"], "api-url")
if "PREFECT_API_URL" not in os.environ and SERVER_NOTE.exists() and answers(f"{SERVER_NOTE.read_text()}/health"):
    os.environ["PREFECT_API_URL"] = SERVER_NOTE.read_text()
