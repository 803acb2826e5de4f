"""`scorecard.csv` in a comparison's folder. A lender may well have its own file of that name, which then stays."""

from pathlib import Path

from misclass._utils.messages import warn

SCORECARD_FILE = "scorecard.csv"
_HEADERS = (b"column,band,points\n", b"column,band,points,class\n")


def _may_write(folder: Path) -> bool:
    """Say whether a folder has no file of that name, or one that misclass wrote."""
    path = folder / SCORECARD_FILE
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        return file.readline(max(map(len, _HEADERS))) in _HEADERS


def update_scorecard(folder: Path, draft: Path, content: bytes | None) -> None:
    """Put the card into the draft of a folder. Without one, remove the folder's, which its new report is not about."""
    if not _may_write(folder):
        if content is not None:
            warn([f"{folder / SCORECARD_FILE} is not written: misclass did not write the one that is there. Move it."])
    elif content is None:
        (folder / SCORECARD_FILE).unlink(missing_ok=True)
    else:
        (draft / SCORECARD_FILE).write_bytes(content)
