"""A challenge to a model that is served from a folder: whether a comparison's winner takes its place there."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from misclass._utils.arrays import Array
from misclass._utils.files import lock_folder, publish_entries, replace_atomically
from misclass.data.dataset import Dataset
from misclass.errors import MisclassError
from misclass.persistence.storage import load, model_folder, require_replaceable
from misclass.workflows.champion.contest import Contest, hold_contest
from misclass.workflows.champion.duel import Challenger
from misclass.workflows.evaluate.known_rows import find_known_rows
from misclass.workflows.output import EARLIER_MODELS, REPORT_FILES, keep_earlier_model, require_ours
from misclass.workflows.scorecard_file import SCORECARD_FILE, update_scorecard


def challenge_folder(watched: Path, retrained: Path, challenger: Challenger, trust: Sequence[str] = ()) -> str:
    """Put a winner in the place of a saved model, if it wins its contest. The model that it replaces is kept.

    Parameters
    ----------
    watched : Path
        The model in use: its own folder, or the output folder of its comparison.
    retrained : Path
        The output folder of the challenger's comparison.
    challenger : Challenger
        Its record.
    trust : sequence of str, optional
        The foreign types that the models may load.

    Returns
    -------
    str
        What happened, and why.
    """
    in_use = model_folder(watched)
    has_report = in_use.name == "model" and (in_use.parent / "leaderboard.csv").is_file()
    archive = in_use.parent if has_report else retrained.parent

    contest = _judge(in_use, archive, retrained, challenger, trust)
    if not contest.challenger_wins:
        return f"The model in {watched} stays: {contest.reason}. {contest.doubt or ''}".rstrip()

    require_replaceable(in_use)
    if has_report:  # which is replaced too, since it describes the model
        require_ours(archive, REPORT_FILES)
        with lock_folder(archive), publish_entries(archive) as draft:
            kept = keep_earlier_model(archive, retrained / "model")
            shutil.copytree(retrained / "model", draft / "model")
            for name in REPORT_FILES:
                shutil.copy(retrained / name, draft)
            card = retrained / SCORECARD_FILE
            update_scorecard(archive, draft, card.read_bytes() if card.is_file() else None)
    else:
        kept = keep_earlier_model(archive, retrained / "model", in_use)
        with replace_atomically(in_use) as draft:
            shutil.copytree(retrained / "model", draft)
    return f"The winner has replaced the model in {watched}: {contest.reason}. The replaced model is kept in {kept}."


def _judge(in_use: Path, archive: Path, retrained: Path, challenger: Challenger, trust: Sequence[str]) -> Contest:
    if challenger.doubts:
        return Contest.doubted(challenger)
    if not any((retrained / "model").iterdir()):
        return Contest("not_judged", "the winner cannot be saved")

    data = challenger.case.data
    try:
        model = load(in_use, trust)
        return hold_contest(
            model, challenger, find_known_rows(model, data), _find_rows_known_earlier(archive, data, trust)
        )
    except MisclassError as error:
        return Contest("not_judged", f"it cannot be judged on this table. {str(error).rstrip('.')}")


def _find_rows_known_earlier(archive: Path, data: Dataset, trust: Sequence[str]) -> Iterator[Array]:
    """Yield the rows of a table that each replaced model was trained on."""
    for folder in (archive / EARLIER_MODELS).glob("*/model"):
        with suppress(MisclassError):  # one that cannot be loaded, or cannot read this table, knows none of it
            yield find_known_rows(load(folder, trust), data).is_known
