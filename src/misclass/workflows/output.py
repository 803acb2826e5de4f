"""The folder that a comparison or an evaluation writes. Only what misclass wrote there is ever replaced."""

import json
import shutil
from collections.abc import Collection, Mapping
from itertools import count
from pathlib import Path

from misclass._utils.files import replace_atomically, sha256
from misclass._utils.stored_folders import RESULT_FILES
from misclass.errors import MisclassError
from misclass.reports.page import is_our_page

EARLIER_MODELS = "earlier"
REPORT_FILES = ("leaderboard.csv", "summary.json", "report.html")  # of a comparison
# All that either command looks at in its folder. In an object store, nothing else is fetched or touched.
EVALUATION_FILES = ("report.html", "summary.json", "leaderboard.csv", "scores.csv", "MLmodel")
COMPARISON_FILES = (*EVALUATION_FILES, "scorecard.csv", "model/*", f"{EARLIER_MODELS}/[0-9]*/*", RESULT_FILES)
_LEADERBOARD_HEADER = b"method,cost,ci_low,ci_high,savings,savings_vs_blind,p_value"
_LARGEST_SUMMARY = 50_000_000  # bytes


def require_ours(folder: Path, names: Collection[str]) -> None:
    """Refuse a folder in which one of these files is the user's own, or that holds a study."""
    if (folder / "MLmodel").is_file():
        raise MisclassError(f"{folder} is a saved model. Choose another folder.")
    if (folder / "scores.csv").exists() and is_our_page(folder / "report.html"):
        raise MisclassError(f"{folder} holds the report of a study. Choose another folder.")
    is_ours = {"report.html": is_our_page, "summary.json": _is_our_summary, "leaderboard.csv": _is_our_leaderboard}
    for name in names:
        path = folder / name
        if path.exists() and not (path.is_file() and is_ours[name](path)):
            raise MisclassError(
                f"{path} would be replaced, but misclass did not write it, or it was edited. "
                "Move it, or choose another folder."
            )


def _is_our_summary(path: Path) -> bool:
    try:
        summary = json.loads(path.read_bytes()) if path.stat().st_size <= _LARGEST_SUMMARY else None
    except ValueError:
        return False
    keys = set(summary) if isinstance(summary, dict) else set()
    return keys >= {"version", "winner", "winner_cost"} or keys >= {"version", "verdict", "labelled_rows"}


def _is_our_leaderboard(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.readline(2 * len(_LEADERBOARD_HEADER))
    return header.rstrip().removesuffix(b",savings_vs_current") == _LEADERBOARD_HEADER


def keep_earlier_model(folder: Path, new_model: Path, model: Path | None = None) -> Path | None:
    """Copy a model, by default the folder's own, and the folder's summary to `earlier/N`, and give that path.

    Nothing is kept if the new model is the same.
    """
    model = model or folder / "model"
    if not (model.is_dir() and any(model.iterdir())) or (digest := sha256(model)) == sha256(new_model):
        return None

    for number in count(1):
        kept = folder / EARLIER_MODELS / str(number)
        if (kept / "model").is_dir() and sha256(kept / "model") == digest:
            break
        if not kept.exists():
            with replace_atomically(kept) as draft:
                shutil.copytree(model, draft / "model")
                if (folder / "summary.json").is_file():
                    shutil.copy2(folder / "summary.json", draft)
            break
    return kept


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files into a folder, by their names."""
    for name, content in files.items():
        (folder / name).write_bytes(content)


def summary_as_json(summary: Mapping[str, object]) -> bytes:
    """Give the content of `summary.json`."""
    return json.dumps(summary, indent=1, ensure_ascii=False).encode()
