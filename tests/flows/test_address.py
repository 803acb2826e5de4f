import os
import shutil
from pathlib import Path

import pytest

from tests.helpers import free_port


@pytest.fixture
def address(import_flows):
    module = import_flows("address")
    os.environ["PREFECT_HOME"] = str(Path(".prefect").absolute())
    os.environ.pop("PREFECT_API_URL", None)
    return module


def prefects_settings():
    from prefect.settings import Settings

    return Settings()


def test_prefect_finds_the_server_from_the_folder_only_while_it_is_up(address):
    with address.announce("http://127.0.0.1:4201/api", "http://127.0.0.1:4201/v2"):
        settings = prefects_settings()
    assert (settings.api.url, settings.ui_url) == ("http://127.0.0.1:4201/api", "http://127.0.0.1:4201/v2")
    assert prefects_settings().api.url is None


def test_a_users_own_settings_stay(address, capsys):
    Path("prefect.toml").write_text("# Mine")
    with address.announce("http://127.0.0.1:4201/api", "http://127.0.0.1:4201/v2"):
        assert "export PREFECT_API_URL=http://127.0.0.1:4201/api" in capsys.readouterr().out
    assert Path("prefect.toml").read_text() == "# Mine"


def test_the_flows_ignore_the_address_that_a_killed_server_left(address):
    server = f"http://127.0.0.1:{free_port()}"
    with address.announce(f"{server}/api", f"{server}/v2"):
        shutil.copy("prefect.toml", "left")
    shutil.copy("left", "prefect.toml")

    address.use_running_server()
    assert not prefects_settings().api.url
