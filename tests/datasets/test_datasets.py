import http.server
import os
import threading
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest

from misclass import MisclassError, load_dataset
from misclass.datasets import downloads
from misclass.datasets.catalogue import catalogue
from tests.helpers import refusal, succeeds

AVAILABLE = {name: entry for name, entry in catalogue().items() if entry.source != "absent"}


def test_the_catalogue_has_both_papers_sets():
    assert len(AVAILABLE) == 34
    assert sum("networks" in entry.studies for entry in AVAILABLE.values()) == 21
    assert sum("boosting" in entry.studies for entry in AVAILABLE.values()) == 16


@pytest.mark.parametrize("name", AVAILABLE)
def test_each_set_has_its_expected_counts(name, monkeypatch):
    if AVAILABLE[name].quick:
        monkeypatch.delenv("MISCLASS_MIRROR", raising=False)
    elif not os.environ.get("MISCLASS_MIRROR"):
        pytest.skip("needs MISCLASS_MIRROR")

    X, y = load_dataset(name)
    expected = AVAILABLE[name].expected
    assert X.shape == (expected.rows, expected.attributes)
    assert expected.classes.items() <= y.value_counts().to_dict().items()
    assert all(isinstance(label, str) for label in y.unique())


def test_a_variant_changes_the_columns_or_the_classes():
    X, _ = load_dataset("german", "symbolic")
    assert X.select_dtypes("category").shape == (1000, 13)

    _, y = load_dataset("satellite", "binary")
    assert y.value_counts().tolist() == [5809, 626]


def test_an_unknown_variant_gets_a_suggestion():
    with pytest.raises(MisclassError, match="did you mean 'symbolic'"):
        load_dataset("german", "symbolc")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A mirror on loopback as the only source of glass. Its `send` and `statuses` decide what a download gets."""
    content = downloads.fetch("glass")["glass.data"].read_bytes()

    class Handler(http.server.BaseHTTPRequestHandler):
        send = content
        statuses = iter([])

        def do_GET(self):
            self.send_response(next(self.statuses, 200))
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content if self.path == "/original" else self.send)

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("MISCLASS_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("MISCLASS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads, "find_spec", lambda _: None)
    monkeypatch.setattr(downloads, "_PAUSES_SECONDS", [0, 0])
    yield Handler
    server.shutdown()


def test_a_download_is_checked_and_cached(mirror):
    succeeds("data", "fetch", "glass")
    assert Path("cache/glass/glass.data").read_bytes() == mirror.send


@pytest.mark.parametrize(
    ("spoil", "message"), [(lambda content: content[:100], "cut short"), (lambda content: content[::-1], "sha256")]
)
def test_a_bad_download_leaves_no_file(mirror, spoil, message):
    mirror.send = spoil(mirror.send)
    assert message in refusal("data", "fetch", "glass")
    assert not [path for path in Path("cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize(("statuses", "arrives"), [([503, 429], True), ([503] * 3, False), ([404], False)])
def test_a_failure_that_may_pass_is_tried_twice_more(mirror, statuses, arrives):
    mirror.statuses = iter(statuses)
    with nullcontext() if arrives else pytest.raises(downloads.UnavailableError, match=f"HTTP {statuses[0]}"):
        downloads.fetch("glass")
    assert Path("cache/glass/glass.data").exists() == arrives


def test_after_a_wrong_answer_the_next_address_is_tried(mirror, monkeypatch):
    content, mirror.send = mirror.send, mirror.send[::-1]
    addresses = [f"{os.environ['MISCLASS_MIRROR']}/{path}" for path in ("login", "original")]
    monkeypatch.setattr(downloads, "_urls", lambda *_: addresses)
    assert downloads.fetch("glass")["glass.data"].read_bytes() == content


def test_the_data_commands():
    assert "kdd99" in succeeds("data", "list").out
    assert "did you mean 'glass'" in refusal("data", "fetch", "glas")
    assert "No copy of coding" in refusal("data", "fetch", "coding")
    succeeds("data", "export", "german", "german.csv", "--variant", "symbolic")
    assert pd.read_csv("german.csv")["class"].value_counts().to_dict() == {"good": 700, "bad": 300}
    succeeds("data", "export", "glass", "glass.xlsx")
    assert pd.read_excel("glass.xlsx").shape == (214, 10)


def test_a_file_that_was_changed_in_the_cache_is_refused(tmp_path):
    path = downloads.fetch("glass", tmp_path)["glass.data"]
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(MisclassError, match=r"glass\.data is damaged"):
        downloads.fetch("glass", tmp_path)
