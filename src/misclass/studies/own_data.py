"""The user's own tables in a study: reading them as `compare` does, checking them, and saying what was understood."""

from dataclasses import dataclass, field

import pandas as pd

from misclass.aliases import ColumnLike, TableLike
from misclass.errors import MisclassError, listing, suggestion
from misclass.features.describe import classes_in_words, columns_in_words
from misclass.features.encoder import Encoder
from misclass.features.leakage import suspect_columns
from misclass.methods.training_data import as_labels, numbered
from misclass.names import NOT_FOUND, find_columns, loose, positions
from misclass.reading.cells import is_missing
from misclass.reading.formats import explaining_read_errors, opened
from misclass.reading.frames import as_frame
from misclass.reading.notation import Notation
from misclass.reading.schema import Schema, as_types
from misclass.reading.source import Layout
from misclass.reading.tables import read_table
from misclass.reading.typing_frames import typed_frame
from misclass.runner.progress import log
from misclass.runner.units import Data
from misclass.studies.dataset import Dataset
from misclass.studies.own_names import TableFile
from misclass.studies.settings import StudySettings

_FEWEST_ROWS_OF_A_FOLD = 2


@dataclass
class OwnTables:
    """Takes in the user's tables one by one.

    The settings `drop`, `types` and `positive` are for all the tables together, and each takes the names that it has.

    Attributes
    ----------
    settings : StudySettings
        Say how the tables are read.
    warnings : list of str
        What may be wrong with the tables so far.
    """

    settings: StudySettings
    warnings: list[str] = field(default_factory=list)
    _columns_seen: list[str] = field(default_factory=list)
    _classes_seen: list[str] = field(default_factory=list)

    def from_file(self, file: TableFile) -> Dataset:
        """Read a file, and leave out the rows that have no label."""
        notation = Notation(self.settings.decimal, self.settings.dates)
        columns = self._columns_of(file) if self.settings.drop or self.settings.types else []
        # As text, a column that is dropped cannot raise a doubt about its notation.
        as_written = [file.target, *_named_in(self.settings.drop, columns)]
        table = read_table(file.path, as_written, notation, self._layout, self._types_among(columns))

        X = table.frame
        [target_index] = find_columns([file.target], X.columns, "as the target")
        y = X.pop(X.columns[target_index])
        unlabelled = is_missing(y)
        if unlabelled.any():
            table.notes.append(f"Rows left out because they have no {y.name!r}: {unlabelled.sum():,}.")

        with explaining_read_errors(file.path):
            _require_one_spelling(y[~unlabelled])

        for note in table.notes:
            log.info(note)
        return self.from_arrays(file.name, X[~unlabelled], y[~unlabelled], table.schema)

    def from_arrays(self, name: str, X: TableLike, y: ColumnLike, source: Schema | None = None) -> Dataset:
        """Check a table that is in memory. `source` says what it was typed from. Every message names it."""
        try:
            dataset = self._checked(name, X, y, source)
            notes = _notes(dataset)
            warnings = _warnings(dataset, self.settings.folds)
        except MisclassError as error:
            raise MisclassError(f"Cannot use the data set {name!r}. {error}") from error

        for note in notes:
            log.info("%s: %s", name, note)
        self.warnings += [f"{name}: {warning}" for warning in warnings]
        return dataset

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

    def _columns_of(self, file: TableFile) -> list[str]:
        with explaining_read_errors(file.path), opened(file.path, [file.target], layout=self._layout) as source:
            return list(next(source.chunks).columns)

    def _types_among(self, columns: list[str]) -> dict[str, str]:
        return {name: kind for name, kind in as_types(self.settings.types).items() if _named_in([name], columns)}

    def _checked(self, name: str, X: TableLike, y: ColumnLike, source: Schema | None) -> Dataset:
        frame = as_frame(as_frame(X).rename(columns=str)).reset_index(drop=True)
        labels = as_labels(y, len(frame))
        numbered(labels)  # refuses what cannot be classes
        self._columns_seen += list(frame.columns)

        frame = frame.drop(columns=_named_in(self.settings.drop, list(frame.columns)))
        if source is None:
            frame, source, warnings = typed_frame(frame, self._types_among(list(frame.columns)))
            self.warnings += [f"{name}: {warning}" for warning in warnings]
        empty = [column for column, values in frame.items() if values.isna().all()]
        if empty:
            log.info("%s: Dropped because they have no values: %s.", name, listing(empty))

        frame = frame.drop(columns=empty)
        schema = Encoder.learn(frame, types=source.types).schema().as_written_in(source)
        dataset = Dataset.of_user(Data(name, frame, labels, schema=schema))
        _require_enough_rows(dataset, self.settings.folds)
        if len(dataset.classes) == 2:
            self._classes_seen += dataset.classes
            dataset.named_positive = self._named_positive(dataset.classes)
        return dataset

    def _named_positive(self, classes: list[str]) -> str | None:
        named = _named_in(self.settings.positive, classes)
        if len(named) > 1:
            raise MisclassError(f"Both its classes, {listing(named)}, are named as positive. Name one of them.")
        return named[0] if named else None


def _named_in(names: list[str] | None, known: list[str]) -> list[str]:
    """Pick those of `known` that are among the names, however these were typed."""
    named_positions = positions(names or [], known)
    return [name for position, name in enumerate(known) if position in named_positions]


def _require_among(names: list[str] | None, known: list[str], message: str) -> None:
    for name in names or []:
        is_known = any(positions([name], [candidate]) != [NOT_FOUND] for candidate in known)
        if not is_known:
            raise MisclassError(message.format(f"{name!r}{suggestion(name, known)}") + " Correct it, or leave it out.")


def _require_one_spelling(labels: pd.Series) -> None:
    """Refuse `Bad` beside `bad`, or `1` beside `1.0`, which would silently become a class of its own."""
    spellings = labels.drop_duplicates()
    twins = spellings[spellings.map(loose).duplicated(keep=False)]
    if not twins.empty:
        raise MisclassError(f"The data spells one class in several ways: {listing(twins)}. Choose one.")


def _require_enough_rows(dataset: Dataset, n_folds: int) -> None:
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


def _notes(dataset: Dataset) -> list[str]:
    notes = [classes_in_words(dataset.class_sizes)]
    if dataset.positive is not None:
        notes.append(f"The positive class is {dataset.positive!r}.")

    types = dataset.data.schema.types if dataset.data.schema else {}
    kind_of_column = {column.name: column.kind for column in Encoder.learn(dataset.data.X, types=types).columns}
    return notes + columns_in_words(kind_of_column, dict.fromkeys(kind_of_column.values()))


def _warnings(dataset: Dataset, n_folds: int) -> list[str]:
    warnings = []
    sizes = dataset.class_sizes
    is_tie = len(sizes) == 2 and len(set(sizes.values())) == 1
    if is_tie and dataset.named_positive is None:
        warnings.append(
            f"Neither class is the smaller, so {dataset.positive!r}, which appears later, is taken as positive. "
            "Choose with --positive."
        )

    rare = [label for label, size in sizes.items() if size < n_folds]
    if rare:
        warnings.append(f"There are fewer than {n_folds} rows of {listing(rare)}, so some test folds have none.")

    class_numbers, _ = numbered(dataset.data.y)
    return warnings + suspect_columns(dataset.data.X, class_numbers)
