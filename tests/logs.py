"""Records for a decision log, and reading one whole."""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import NamedTuple

import pandas as pd

from misclass.io.decision_log.reading import read_log
from misclass.io.decision_log.rows import write_row
from misclass.io.decision_log.writing import Record

NOON = datetime(2026, 1, 5, 12, 0, 0, 123456, UTC)
TYPED_ROW = {
    "text": ' 007 "ö"\0\n',
    "whole": 2**70 + 1,
    "fraction": 0.1 + 0.2,
    "infinite": float("-inf"),
    "truth": True,
    "money": Decimal("1234567890.1234567890123"),
    "moment": pd.Timestamp("2024-01-31 12:00:00.123456789"),
    "zoned": pd.Timestamp("2024-01-31 12:00+05:30"),
    "day": date(2024, 1, 31),
    "clock": time(9, 30),
    "wait": pd.Timedelta("-3 days 4 ns"),
}


def record(row_id, row=None, parsed=None, **others):
    texts = write_row(row or {"x": 1}), parsed and write_row(parsed)
    return Record(row_id, *texts, NOON, "models:/loans/3", "approve", 1.0, 2.5, "approve", "approve")._replace(**others)


class WholeLog(NamedTuple):
    rows: pd.DataFrame
    decisions: pd.DataFrame


def read_whole(address, **options):
    batches = list(read_log(str(address), **options))
    return WholeLog(pd.concat(batch.rows for batch in batches), pd.concat(batch.decisions for batch in batches))


def logged_ids(address):
    return [row_id for batch in read_log(str(address)) for row_id in batch.decisions["id"]]
