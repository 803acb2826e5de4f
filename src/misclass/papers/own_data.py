"""The user's own tables in a study: reading them as `compare` does, checking them, and saying what was understood."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import pandas as pd

from misclass._utils.aliases import ColumnLike, TableLike
from misclass._utils.messages import note
from misclass._utils.names import is_among, loose, positions
from misclass._utils.spelling import option
from misclass.data.checks.identifiers import find_identifiers
from misclass.data.checks.leakage import find_giveaways
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.roles import Roles
from misclass.data.survey import survey_columns
from misclass.errors import MisclassError, listing, suggestion
from misclass.io.formats.detection import explain_read_errors
from misclass.io.formats.source import Layout
from misclass.io.frames import as_frame
from misclass.io.parsing.notation import Notation
from misclass.io.schema import as_types
from misclass.io.tables import read_column_names, read_table
from misclass.io.typed_frames import typed_frame
from misclass.papers.dataset import StudyDataset
from misclass.papers.options import StudySection
from misclass.papers.own_names import TableFile

_FEWEST_ROWS_OF_A_FOLD = 2


@dataclass
class OwnTables:
    """Takes in the user's tables one by one.

    The settings `drop`, `types` and `positive` are for all the tables together, and each takes the names that it has.

    Attributes
    ----------
    settings : StudySection
        Say how the tables are read.
    warnings : list of str
        What may be wrong with the tables so far.
    """

    settings: StudySection
    warnings: list[str] = field(default_factory=list)
    _columns_seen: list[str] = field(default_factory=list)
    _classes_seen: list[str] = field(default_factory=list)

    def from_file(self, file: TableFile) -> StudyDataset:
        """Read a file, and leave out the rows that have no label."""
        notation = Notation(self.settings.decimal, self.settings.dates)
        names_columns = self.settings.drop or self.settings.types
        columns = read_column_names(file.path, [file.target], self._layout) if names_columns else []
        # As text, a column that is dropped cannot raise a doubt about its notation.
        as_written = [file.target, *_named_in(self.settings.drop, columns)]
        table = read_table(file.path, as_written, notation, self._layout, self._types_among(columns))

        roles, vocabulary = Roles(file.target), Vocabulary()
        data = Dataset.of(table.frame, roles, table.schema, file.name, vocabulary).labelled()
        with explain_read_errors(file.path):
            _require_one_spelling(pd.Series(data.y))

        note(table.notes)
        with _name_in_errors(file.name):
            return self._check(data)

    def from_arrays(self, name: str, X: TableLike, y: ColumnLike) -> StudyDataset:
        """Check a table that is in memory."""
        with _name_in_errors(name):
            roles = Roles(y)
            roles.require_same_rows(X)
            frame = as_frame(as_frame(X).rename(columns=str))
            columns = list(frame.columns)
            table = typed_frame(frame, self._types_among(columns), _named_in(self.settings.drop, columns))
            return self._check(Dataset.of(table.frame, roles, table.schema, name).with_remarks(warnings=table.warnings))

    def require_settings_used(self) -> None:
        """Refuse the names in `drop`, `types` and `positive` that none of the tables has."""
        _require_among(self.settings.drop, self._columns_seen, "None of your own tables has a column {} to drop.")
        typed_names = list(as_types(self.settings.types))
        _require_among(typed_names, self._columns_seen, "None of your own tables has a column {} to give a type.")
        _require_among(
            self.settings.positive, self._classes_seen, "None of your own two-class tables has the positive class {}."
        )

    @property
    def _layout(self) -> Layout:
        return Layout(self.settings.encoding, self.settings.no_header)

    def _types_among(self, columns: list[str]) -> dict[str, str]:
        return {name: kind for name, kind in as_types(self.settings.types).items() if _named_in([name], columns)}

    def _check(self, data: Dataset) -> StudyDataset:
        """Settle a table's types, and say how it was understood. Every message names it."""
        self._columns_seen += list(data.X.columns)
        dropped = _named_in(self.settings.drop, list(data.X.columns))
        data = survey_columns(replace(data, X=data.X.drop(columns=dropped).reset_index(drop=True))).data
        dataset = StudyDataset.of_user(replace(data, X=data.learned_from, not_learned=()))
        _require_enough_rows(dataset, self.settings.folds)

        notes = list(data.notes)
        if len(dataset.classes) == 2:
            self._classes_seen += dataset.classes
            dataset.named_positive = self._named_positive(dataset.classes)
            notes.append(f"The positive class is {dataset.positive!r}.")
        note(f"{data.name}: {sentence}" for sentence in notes)
        self.warnings += [f"{data.name}: {text}" for text in (*data.warnings, *_warnings(dataset, self.settings.folds))]
        return dataset

    def _named_positive(self, classes: list[str]) -> str | None:
        named = _named_in(self.settings.positive, classes)
        if len(named) > 1:
            raise MisclassError(f"Both its classes, {listing(named)}, are named as positive. Name one of them.")
        return named[0] if named else None


@contextmanager
def _name_in_errors(name: str) -> Iterator[None]:
    try:
        yield
    except MisclassError as error:
        raise MisclassError(f"Cannot use the data set {name!r}. {error}") from error


def _named_in(names: list[str] | None, known: list[str]) -> list[str]:
    """Pick those of `known` that are among the names, however these were typed."""
    named_positions = positions(names or [], known)
    return [name for position, name in enumerate(known) if position in named_positions]


def _require_among(names: list[str] | None, known: list[str], message: str) -> None:
    for name in names or []:
        if not any(is_among(name, [candidate]) for candidate in known):
            raise MisclassError(message.format(f"{name!r}{suggestion(name, known)}") + " Correct it, or leave it out.")


def _require_one_spelling(labels: pd.Series) -> None:
    """Refuse `Bad` beside `bad`, or `1` beside `1.0`, which would silently become a class of its own."""
    spellings = labels.drop_duplicates()
    twins = spellings[spellings.map(loose).duplicated(keep=False)]
    if not twins.empty:
        raise MisclassError(f"The data spells one class in several ways: {listing(twins)}. Choose one.")


def _require_enough_rows(dataset: StudyDataset, n_folds: int) -> None:
    n_rows = len(dataset.data.y)
    if n_rows < _FEWEST_ROWS_OF_A_FOLD * n_folds:
        raise MisclassError(f"{n_rows} rows are too few for {n_folds} folds. Bring more rows, or ask for fewer folds.")

    # Stratified folds leave a class of two rows or more in every training set.
    always_trained_on = [label for label, size in dataset.class_sizes.items() if size > 1]
    if len(always_trained_on) < 2:
        raise MisclassError(
            "Fewer than two of its classes have more than one row, so they cannot be both learned and tested. "
            "Bring more rows, or check the target."
        )


def _warnings(dataset: StudyDataset, n_folds: int) -> list[str]:
    warnings = []
    sizes = dataset.class_sizes
    is_tie = len(sizes) == 2 and len(set(sizes.values())) == 1
    if is_tie and dataset.named_positive is None:
        warnings.append(
            f"Neither class is the smaller, so {dataset.positive!r}, which appears later, is taken as positive. "
            f"Choose with {option('positive')}."
        )

    rare = [label for label, size in sizes.items() if size < n_folds]
    if rare:
        warnings.append(f"There are fewer than {n_folds} rows of {listing(rare)}, so some test folds have none.")

    return (
        warnings
        + find_identifiers(dataset.data.X)
        + [
            f"Column {giveaway.column!r} alone gives the label away. If it is not known at the time of the decision, "
            f"leave it out with {option('drop')}: the costs shown are then too good."
            for giveaway in find_giveaways(dataset.data.X, dataset.data.actual)
        ]
    )
