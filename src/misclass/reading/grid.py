"""Finding the table in a grid of cells that may have a title, empty rows and ragged edges."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import pandas as pd
import pyarrow as pa

from misclass import size_limits
from misclass.errors import MisclassError, listing
from misclass.names import loose

Record = tuple[int, list[str]]  # a line number and its cells
CHUNK_CELLS = 500_000
UNNAMED = "unnamed column "


def frames(records: Iterable[Record], wanted: Sequence[str], notes: list[str]) -> Iterator[pd.DataFrame]:
    """The rows under the header, in chunks of text indexed by line number.

    `wanted` are names that the header is likely to hold.
    """
    skipped: Counter = Counter()
    filled = _filled(records, skipped)
    head = list(islice(filled, 100))
    if not head:
        raise MisclassError("It is empty.")
    place = _header_place([cells for _, cells in head], wanted)
    line, header = head[place]
    if place:
        notes.append(f"The header is on line {line}; the text above it is skipped.")
    names = _names(header)
    rows = _squared(chain(head[place + 1 :], filled), header, skipped)
    size = max(1, CHUNK_CELLS // len(names))
    chunk = list(islice(rows, size))
    yield _frame(chunk, names)
    while chunk := list(islice(rows, size)):
        yield _frame(chunk, names)
    notes += [sentence.format(f"{count:,}") for sentence, count in skipped.items()]


def _filled(records: Iterable[Record], skipped: Counter) -> Iterator[Record]:
    empty = 0
    for record in records:
        if not any(map(str.strip, record[1])):
            empty += 1
            continue
        if empty:  # those at the very end are not worth a word
            skipped["Empty rows skipped: {}."] += empty
            empty = 0
        yield record


def _header_place(rows: list[list[str]], wanted: Sequence[str]) -> int:
    size_limits.require_at_most(max(map(len, rows)), size_limits.COLUMNS, "columns", "Keep those that matter.")
    used = [{place for place, cell in enumerate(row) if cell.strip()} for row in rows]
    width, keys = max(map(len, used)), set(map(loose, wanted))
    wide = [place for place, cells in enumerate(used) if len(cells) > width / 2]
    named = [place for place in wide[:20] if keys & set(map(loose, rows[place]))] if keys else []
    if named:
        return named[0]
    # A title that holds a delimiter can look wide, but it stops short of the table's last column.
    last = Counter(max(cells) for cells in used).most_common(1)[0][0]
    return next((place for place in wide if max(used[place]) >= last), wide[0])


def _names(header: list[str]) -> list[str]:
    names = [" ".join(cell.strip("\ufeff").split()) or f"{UNNAMED}{i + 1}" for i, cell in enumerate(header)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise MisclassError(
            f"The header names {listing(repeated)} more than once. Give each column a name of its own, in "
            "the first row."
        )
    return names


def _squared(records: Iterable[Record], header: list[str], skipped: Counter) -> Iterator[Record]:
    width = len(header)
    for line, cells in records:
        if cells == header:
            skipped["Repeats of the header skipped: {}."] += 1
            continue
        if len(cells) < width:
            skipped["Rows shorter than the header, whose last values count as missing: {}."] += 1
            cells = cells + [""] * (width - len(cells))
        elif len(cells) > width:
            if any(map(str.strip, cells[width:])):
                raise MisclassError(
                    f"Line {line:,} has {len(cells)} values but the header has {width}. Put quotes around "
                    "values that hold the delimiter, or name the extra column."
                )
            cells = cells[:width]
        yield line, cells


def _frame(chunk: list[Record], names: list[str]) -> pd.DataFrame:
    columns = zip(*(cells for _, cells in chunk), strict=True) if chunk else [()] * len(names)
    table = pa.table([pa.array(column, pa.large_string()) for column in columns], names=names)
    return table.to_pandas().set_axis([line for line, _ in chunk])
