"""The files of Stata, SPSS and SAS, which pyreadstat reads."""

import re
from dataclasses import dataclass
from typing import IO, Any

import pandas as pd

from misclass.errors import MisclassError, listing
from misclass.names import text_of
from misclass.reading.chunks import sliced
from misclass.reading.source import Request, Source
from misclass.reading.stored_numbers import unambiguous


@dataclass(frozen=True)
class Format:
    """A package's name, the bytes that its files start with, and the name of pyreadstat's function for them."""

    name: str
    signature: re.Pattern[bytes]
    function: str

    def read(self, file: IO[bytes], request: Request) -> Source:
        """Read a whole file. Numbers and dates come typed, and a value that has a label comes as that label."""
        _, metadata = self._load(file, request, metadataonly=True)
        request.require_shape(metadata.number_rows or 0, metadata.number_columns)
        request.require_bytes((metadata.number_rows or 0) * sum(metadata.variable_storage_width.values()))

        frame, metadata = self._load(file, request, dates_as_pandas_datetime=True)
        labels_by_column = metadata.variable_value_labels
        labelled = [name for name in frame.columns if labels_by_column.get(name)]
        for name in labelled:
            frame[name] = _as_labels(frame[name], labels_by_column[name])

        notes = [f"Values are read as their labels in {listing(labelled)}."] if labelled else []
        return Source(self.name, sliced(frame), notes, has_only_floats=True)

    def _load(self, file: IO[bytes], request: Request, **options: object) -> tuple[pd.DataFrame, Any]:
        import pyreadstat

        if request.layout.encoding:
            options["encoding"] = request.layout.encoding
        file.seek(0)
        try:
            return getattr(pyreadstat, self.function)(file, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, TypeError, ValueError, OverflowError) as error:
            raise MisclassError(
                f"This {self.name} file is damaged, or needs --encoding ({error}). Save it again, or as CSV."
            ) from error


FORMATS = [
    # Before release 13, a Stata file starts with its version, its byte order and the number 1.
    Format("Stata", re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"), "read_dta"),
    Format("SPSS", re.compile(rb"\$FL[23]"), "read_sav"),
    Format("SAS", re.compile(rb"\x00{12}\xc2\xea\x81\x60"), "read_sas7bdat"),
    Format("SAS transport", re.compile(rb"HEADER RECORD\*{7}LIB"), "read_xport"),
]


def _as_labels(column: pd.Series, labels: dict[object, str]) -> pd.Series:
    """Write each value as its label, or else as itself, so that it reads the same whatever the other rows hold."""

    def written(value: object) -> str:
        if value in labels:
            return labels[value]
        return unambiguous(value) if isinstance(value, float) else text_of(value)

    return column.map(written, na_action="ignore").astype("str")
