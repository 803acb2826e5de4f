"""Sampling a table that is too long to compare on, and noting what is needed of the rows that are left out."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from misclass._utils import size_limits
from misclass._utils.arrays import Array
from misclass._utils.names import find_columns
from misclass._utils.spelling import option_name
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.identifiers import hash_ids
from misclass.data.roles import Roles, as_times, column_names, values_of
from misclass.data.sampling import NO_OUTCOME, Reservoir, Sample, Strata, look_past_the_limit, sample_size
from misclass.errors import MisclassError, MisclassWarning
from misclass.io.backlog import Backlog
from misclass.io.formats.chunks import split_frame
from misclass.io.formats.detection import Location
from misclass.io.frames import as_numbers, kind_of
from misclass.io.schema import DATE, NUMERIC, ColumnSchema, Schema
from misclass.io.tables import stream_table
from misclass.io.typed_frames import read_frame
from misclass.workflows.options import CompareOptions


@dataclass(frozen=True, eq=False)
class WholeTable:
    """A table of which a comparison has a sample.

    Attributes
    ----------
    sample : Sample
        What was drawn.
    id_hashes, times : ndarray or None
        Of the rows that have an outcome. None without that role, and for more rows than a model remembers.
    latest_outcome : float or None
        The latest time of those rows.
    read_again : callable
        Gives those rows in chunks, with the columns of a schema.
    """

    sample: Sample
    id_hashes: Array | None
    times: Array | None
    latest_outcome: float | None
    read_again: Callable[[Schema], Iterator[pd.DataFrame]]


def sample_dataset(data: Dataset, options: CompareOptions, vocabulary: Vocabulary) -> tuple[Dataset, WholeTable | None]:
    """Sample a table that is in memory, if it is too long. It gives the rows that its file would."""
    size = sample_size(options.max_rows, data.X.shape[1] + 1)
    if len(data) <= size:
        return data, None
    strata = Strata(vocabulary.classes, vocabulary.unknown)
    reservoir = Reservoir(size, options.seed, is_by_class=not options.uplift)
    for chunk in split_frame(pd.DataFrame({"label": data.y})):
        reservoir.add(chunk, strata.of(chunk.label))
    drawn, sample = reservoir.draw(strata)

    roles = _RoleValues()
    roles.add(data.has_outcome, data.ids, data.time)
    whole = roles.whole_table(sample, partial(_rows_with_outcome, data))
    sampled = sample.weigh(data.take(drawn.index.to_numpy()), np.arange(size))
    return replace(sampled, latest_time=roles.latest).with_remarks([sample.in_words()]), whole


def _rows_with_outcome(data: Dataset, _: Schema) -> Iterator[pd.DataFrame]:
    return split_frame(data.X[data.has_outcome])


class FileSampler:
    """Samples a file while it is read, if it is too long.

    How its times are written is known only once the sample has been typed. So the ids and times of all rows wait in the
    `backlog`.
    """

    def __init__(self, options: CompareOptions, vocabulary: Vocabulary, backlog: Backlog[pd.DataFrame]) -> None:
        self._options, self._roles, self._backlog = options, Roles.among(options), backlog
        self._strata = Strata(vocabulary.classes, vocabulary.unknown)
        self._sample: Sample | None = None

    def select(self, chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        """Give the rows to hold."""
        chunks, is_too_long = look_past_the_limit(chunks, self._options.max_rows)
        if not is_too_long:
            yield from chunks
            return
        if len(column_names(*self._roles.given.values())) < len(self._roles.given):
            raise MisclassError(
                f"It is sampled while it is read, so each role must be one of its columns. Name them, or raise "
                f"{option_name('max_rows')}."
            )

        reservoir = None
        for chunk in chunks:
            size = sample_size(self._options.max_rows, chunk.shape[1])
            reservoir = reservoir or Reservoir(size, self._options.seed, is_by_class=not self._options.uplift)
            strata = self._strata.of(_column(chunk, self._roles.target))
            reservoir.add(chunk, strata)
            roles = {role: _column(chunk, name) for role, name in self._roles.given.items() if role in ("id", "time")}
            if roles:
                self._backlog.add(pd.DataFrame(roles | {"has_outcome": strata != NO_OUTCOME}))
        assert reservoir is not None
        rows, self._sample = reservoir.draw(self._strata)
        yield rows

    def notes(self) -> list[str]:
        """Say what was sampled, if anything."""
        return [self._sample.in_words()] if self._sample else []

    def weigh(self, data: Dataset, row_numbers: pd.Index, path: Location) -> tuple[Dataset, WholeTable | None]:
        """Let the dataset of the selected rows stand for the table. It may lack some of their `row_numbers`."""
        if self._sample is None:
            return data, None
        roles = _RoleValues()
        for chunk in self._backlog.drain():
            times = self._read_times(chunk.time, data) if "time" in chunk else None
            roles.add(chunk.has_outcome.to_numpy(), chunk.get("id"), times)
        data = self._sample.weigh(data, row_numbers.get_indexer(data.X.index))
        return replace(data, latest_time=roles.latest), roles.whole_table(self._sample, partial(self._read_again, path))

    def _read_times(self, cells: pd.Series, data: Dataset) -> Array:
        """Read times in the notation that the sample has shown."""
        name = str(_column(data.X, self._roles.time).name)
        column = data.schema.columns.get(name, ColumnSchema(DATE if data.time_is_date else NUMERIC))
        notation = self._options.notation
        schema = replace(data.schema, columns={name: column})
        with warnings.catch_warnings(action="ignore", category=MisclassWarning):  # the sample's notes say the same
            frame = read_frame(cells.to_frame(name), schema, schema.delimiter, notation)
        times = as_times(values_of(frame, name, "time", is_required=False), notation)
        return as_numbers(times, kind_of(times))

    def _read_again(self, path: Location, schema: Schema) -> Iterator[pd.DataFrame]:
        if isinstance(path, Path) and not (path.is_file() or path.is_dir()):
            raise MisclassError(f"{path} cannot be read a second time.")
        notation, layout = self._options.notation, self._options.layout
        for chunk in stream_table(path, schema, column_names(self._roles.target), notation, [], layout):
            yield chunk.typed[self._strata.of(chunk.kept.iloc[:, 0]) != NO_OUTCOME]


class _RoleValues:
    """Gathers the ids and times of a table's rows, a chunk at a time."""

    def __init__(self) -> None:
        self.latest: float | None = None
        self._latest_outcome: float | None = None
        self._n_outcomes = 0
        self._id_hashes: list[Array] = []
        self._times: list[Array] = []

    def add(self, has_outcome: Array, ids: pd.Series | None, times: Array | None) -> None:
        if times is not None:
            self.latest = _later(self.latest, times)
            self._latest_outcome = _later(self._latest_outcome, times[has_outcome])

        self._n_outcomes += int(has_outcome.sum())
        if self._n_outcomes > size_limits.ROWS:
            self._id_hashes, self._times = [], []
        elif ids is not None and (has_id := has_outcome & (ids.notna() & (ids != "")).to_numpy()).any():
            self._id_hashes.append(hash_ids(ids[has_id]))
            self._times += [] if times is None else [times[has_id]]

    def whole_table(self, sample: Sample, read_again: Callable[[Schema], Iterator[pd.DataFrame]]) -> WholeTable:
        id_hashes, times = (np.concatenate(parts) if parts else None for parts in (self._id_hashes, self._times))
        return WholeTable(sample, id_hashes, times, self._latest_outcome, read_again)


def _later(latest: float | None, times: Array) -> float | None:
    known = times[~np.isnan(times)]
    return float(known.max(initial=-np.inf if latest is None else latest)) if len(known) else latest


def _column(frame: pd.DataFrame, name: object) -> pd.Series:
    [position] = find_columns([name], frame.columns, "by the options given")
    return frame.iloc[:, position]
