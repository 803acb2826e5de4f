"""A cost file to fill in, with a row for each class of a table."""

import json
from collections import Counter
from collections.abc import Collection, Sequence

import pandas as pd
import yaml

from misclass._utils import size_limits
from misclass._utils.files import create_file
from misclass._utils.names import NOT_FOUND, find_columns, is_among, loose, positions
from misclass._utils.paths import FilePath
from misclass._utils.spelling import option
from misclass.decision.costs import documents
from misclass.errors import MisclassError, listing
from misclass.io.formats.detection import Location, explain_read_errors, open_table
from misclass.io.formats.source import Layout
from misclass.io.parsing.cells import as_text, is_missing
from misclass.io.writing import csv_text

Template = dict[str, dict[str, int | None]]  # by class, then by answer; None is a cell to fill in


def read_labels(path: Location, target: str, layout: Layout, unknown: Collection[str] = ()) -> pd.Series:
    """List the labels of a table of any length, the commonest first, without the missing and the `unknown` ones.

    Its other columns are neither held nor typed, so their notation cannot matter.
    """
    counts: Counter[str] = Counter()
    with explain_read_errors(path, layout), open_table(path, [target], None, layout) as source:
        for chunk in source.chunks:
            [position] = find_columns([target], chunk.columns, "as the target")
            sizes = chunk.iloc[:, position].value_counts(sort=False).loc[lambda size: size > 0]
            labels = as_text(sizes.index.to_series())
            for label, size, is_gap in zip(labels, sizes, is_missing(labels), strict=True):
                if not is_gap and not is_among(label, unknown):
                    counts[label] += size
            size_limits.require_few_classes(len(set(map(loose, counts))))
    return pd.Series([label for label, _ in counts.most_common()], dtype="str", name=chunk.columns[position])


def make_template(labels: pd.Series, actions: Sequence[str] = ()) -> Template:
    """Lay out the costs of a table's classes. A right answer costs 0, and every other cell is empty.

    Parameters
    ----------
    labels : Series of str
        In the order that the classes are to have. A missing label is no class, and those that differ only in letter
        case are one class.
    actions : sequence of str, optional
        The answers. By default they are the classes.

    Returns
    -------
    dict of dict
        ``template[actual][answer]``.
    """
    spellings = labels[~is_missing(labels)]
    classes = spellings[~spellings.map(loose).duplicated()].tolist()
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
