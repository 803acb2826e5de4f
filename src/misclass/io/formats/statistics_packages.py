"""The files of Stata, SPSS and SAS, which pyreadstat reads."""

import re
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import pandas as pd

from misclass._utils.names import text_of
from misclass.errors import MisclassError, listing
from misclass.io.formats.chunks import split_frame
from misclass.io.formats.source import ReadOptions, Source, encoding_advice
from misclass.io.parsing.stored_numbers import unambiguous

# The display formats of durations and times of day in SPSS and SAS, which count seconds.
_TIME_FORMAT = re.compile(r"(?:[DM]?TIME|TIMEAMPM|HHMM|HOUR|MMSS|TOD|[BE]8601TM|IS8601TM)[\d.]*")
# Stata counts periods from 1960. Its year has 52 weeks, the last of which is longer.
_STATA_PERIOD = re.compile(r"%-?t([wmqh])")
_PERIODS_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}


@dataclass(frozen=True)
class StatisticsFormat:
    """A package's name, the bytes that its files start with, and the name of pyreadstat's function for them."""

    name: str
    signature: re.Pattern[bytes]
    function: str

    def read(self, file: IO[bytes], options: ReadOptions) -> Source:
        """Read a whole file. Numbers and dates come typed, and a value that has a label comes as that label."""
        _, metadata = self._load(file, options, metadataonly=True)
        options.require_shape(metadata.number_rows or 0, metadata.number_columns)
        options.require_bytes((metadata.number_rows or 0) * sum(metadata.variable_storage_width.values()))

        frame, metadata = self._load(file, options, dates_as_pandas_datetime=True)
        formats = {name: shown or "" for name, shown in metadata.original_variable_types.items()}
        if durations := [name for name in frame.columns if _TIME_FORMAT.fullmatch(formats.get(name, ""))]:
            # pyreadstat would give a time of day, so that 61 hours became 13:00.
            seconds, _ = self._load(file, options, usecols=durations, disable_datetime_conversion=True)
            for name in durations:
                frame[name] = seconds[name].map(_format_seconds, na_action="ignore").astype("str")
        for name in frame.columns:
            if (period := _STATA_PERIOD.match(formats.get(name, ""))) and frame[name].dtype.kind in "iuf":
                frame[name] = _first_days(frame[name], period[1])

        labels_by_column = metadata.variable_value_labels
        labelled = [name for name in frame.columns if labels_by_column.get(name)]
        for name in labelled:
            frame[name] = _as_labels(frame[name], labels_by_column[name])

        notes = [f"Values are read as their labels in {listing(labelled)}."] if labelled else []
        return Source(self.name, split_frame(frame), notes, has_only_floats=True)

    def _load(self, file: IO[bytes], options: ReadOptions, **arguments: object) -> tuple[pd.DataFrame, Any]:
        import pyreadstat

        if options.encoding:
            arguments["encoding"] = options.encoding
        file.seek(0)
        try:
            return getattr(pyreadstat, self.function)(file, **arguments)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, TypeError, ValueError, OverflowError) as error:
            raise MisclassError(
                f"This {self.name} file is damaged, or in another encoding ({error}). {encoding_advice(options.layout)}"
            ) from error


FORMATS = [
    # Before release 13, a Stata file starts with its version, its byte order and the number 1.
    StatisticsFormat("Stata", re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"), "read_dta"),
    StatisticsFormat("SPSS", re.compile(rb"\$FL[23]"), "read_sav"),
    StatisticsFormat("SAS", re.compile(rb"\x00{12}\xc2\xea\x81\x60"), "read_sas7bdat"),
    StatisticsFormat("SAS transport", re.compile(rb"HEADER RECORD\*{7}LIB"), "read_xport"),
]


def _format_seconds(seconds: float) -> str:
    """Write a duration as a clock does, but with any number of hours."""
    minutes, microseconds = divmod(round(abs(seconds) * 1e6), 60_000_000)
    clock = f"{minutes // 60:02}:{minutes % 60:02}:{microseconds / 1e6:09.6f}".removesuffix(".000000")
    return f"-{clock}" if seconds < 0 else clock


def _first_days(periods: pd.Series, letter: str) -> pd.Series:
    """Turn Stata's count of weeks, months, quarters or half-years into the days on which they start."""
    years, parts = np.divmod(periods.fillna(0).to_numpy(np.int64), _PERIODS_A_YEAR[letter])
    months, days = (0, 7 * parts) if letter == "w" else (parts * 12 // _PERIODS_A_YEAR[letter], 0)
    first_days = (np.datetime64("1960-01") + 12 * years + months).astype("datetime64[D]") + days
    return pd.Series(first_days.astype("datetime64[s]"), periods.index).mask(periods.isna())


def _as_labels(column: pd.Series, labels: dict[object, str]) -> pd.Series:
    """Write each value as its label, or else as itself, so that it reads the same whatever the other rows hold."""

    def write(value: object) -> str:
        if value in labels:
            return labels[value]
        return unambiguous(value) if isinstance(value, float) else text_of(value)

    return column.map(write, na_action="ignore").astype("str")
