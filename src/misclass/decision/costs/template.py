"""A cost file to fill in, with a row for each class of a table."""

import json
from collections.abc import Sequence

import pandas as pd
import yaml

from misclass._utils import size_limits
from misclass._utils.files import create_file
from misclass._utils.names import NOT_FOUND, find_columns, loose, positions
from misclass._utils.paths import FilePath
from misclass._utils.spelling import option
from misclass.decision.costs import documents
from misclass.errors import MisclassError, listing
from misclass.io.formats.detection import Location, explain_read_errors, open_table
from misclass.io.formats.source import Layout
from misclass.io.parsing.cells import as_text, is_missing
from misclass.io.tables import read_all_rows
from misclass.io.writing import csv_text

Template = dict[str, dict[str, int | None]]  # by class, then by answer; None is a cell to fill in


def read_labels(path: Location, target: str, layout: Layout) -> pd.Series:
    """Read a table's target as text. Its other columns are not typed, so their notation cannot matter."""
    with explain_read_errors(path, layout), open_table(path, [target], size_limits.BYTES, layout) as source:
        table = read_all_rows(source)
    [position] = find_columns([target], table.columns, "as the target")
    return as_text(table.iloc[:, position])


def make_template(labels: pd.Series, actions: Sequence[str] = ()) -> Template:
    """Lay out the costs of a table's classes. A right answer costs 0, and every other cell is empty.

    Parameters
    ----------
    labels : Series of str
        The rows' labels. A missing one is no class, and those that differ only in letter case are one class.
    actions : sequence of str, optional
        The answers. By default they are the classes.

    Returns
    -------
    dict of dict
        ``template[actual][answer]``, with the commonest class first.
    """
    spellings = labels[~is_missing(labels)].value_counts().index
    classes = spellings[~spellings.map(loose).duplicated()].tolist()
    size_limits.require_at_most(len(classes), size_limits.CLASSES, "classes", "Is this the right target column?")
    if len(classes) < 2:
        raise MisclassError(f"{labels.name!r} needs at least two classes, and has {listing(classes) or 'none'}.")

    answers = list(actions or classes)
    if len(set(map(loose, answers))) < max(len(answers), 2):
        raise MisclassError(f"Give {option('actions')} at least two names, each of them once.")
    right_answers = positions(classes, answers)
    if 0 < right_answers.count(NOT_FOUND) < len(classes):
        raise MisclassError(f"Give {option('actions')} either all of the classes {listing(classes)}, or none of them.")
    return {
        actual: {answer: 0 if index == right else None for index, answer in enumerate(answers)}
        for actual, right in zip(classes, right_answers, strict=True)
    }


def write_template(template: Template, path: FilePath) -> None:
    """Write a template as CSV, YAML or JSON, by the file's name. A file that exists is never replaced."""
    content = _format(template, path.suffix.lower())
    if not create_file(path, content):
        raise MisclassError(f"{path} exists already, and is left as it is. Give another {option('out')}.")


def _format(template: Template, suffix: str) -> bytes:
    if suffix == ".json":
        return f"{json.dumps(template, indent=2, ensure_ascii=False)}\n".encode()
    if suffix in documents.SUFFIXES:
        return yaml.safe_dump(template, allow_unicode=True, sort_keys=False).encode()
    if suffix not in (".csv", ".txt", ""):
        raise MisclassError(
            f"End the name in {option('out')} with .csv, .yaml or .json. A spreadsheet opens the first."
        )

    [answers, *_] = template.values()
    rows = [[actual, *("" if cost is None else str(cost) for cost in row.values())] for actual, row in template.items()]
    text = csv_text(pd.DataFrame(rows, columns=["actual", *answers]))
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # without the mark, Excel would garble it
