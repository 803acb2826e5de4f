import sys
from pathlib import Path
from unittest import mock

import psutil
import pytest

from misclass import MisclassError
from misclass.tracking.servers import is_healthy, require_free, run_server
from misclass.tracking.ui import run_ui
from tests.helpers import all_gone, descendants, eventually, free_port, started

# It takes `--host HOST --port PORT`, and starts a helper process as real servers do.
SERVER = """
import http.server, pathlib, subprocess, sys
helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
pathlib.Path("helper.pid").write_text(str(helper.pid))
_, _, host, _, port = sys.argv
http.server.HTTPServer((host, int(port)), http.server.SimpleHTTPRequestHandler).serve_forever()
"""


def test_a_server_answers_inside_the_block_and_is_gone_with_its_helpers_after_it():
    Path("tiny_server.py").write_text(SERVER)
    port = free_port()

    with run_server("tiny_server", [], port, health_path="/"):
        helper = psutil.Process(int(Path("helper.pid").read_text()))
        assert is_healthy(f"http://127.0.0.1:{port}/")
        assert not is_healthy(f"http://127.0.0.1:{port}/no-such-page")
        with pytest.raises(MisclassError, match=f"Port {port} is in use"):
            require_free(port)

    assert all_gone([helper])
    require_free(port)


def test_a_server_does_not_outlive_a_killed_command():
    Path("tiny_server.py").write_text(SERVER)
    program = (
        "import time\nfrom misclass.tracking.servers import run_server\n"
        f"with run_server('tiny_server', [], {free_port()}, '/'): open('started', 'w'), time.sleep(600)"
    )
    with started(sys.executable, "-c", program) as command:
        eventually(Path("started").exists)
        family = descendants(command)
        command.kill()
        assert all_gone(family)


def test_the_stores_address_stays_off_the_uis_command_line_which_every_user_can_read(store):
    with (
        mock.patch("subprocess.Popen", side_effect=InterruptedError) as start,
        pytest.raises(InterruptedError),
        run_ui(free_port()),
    ):
        pass
    assert store.uri not in start.call_args.args[0]
    assert start.call_args.kwargs["env"]["MLFLOW_BACKEND_STORE_URI"] == store.uri


def test_a_server_that_fails_to_start_is_quoted():
    Path("broken_server.py").write_text("raise SystemExit('The disk is full.')")
    server = run_server("broken_server", [], free_port(), health_path="/")
    with pytest.raises(MisclassError, match=r"broken_server did not start:\nThe disk is full"), server:
        pass
