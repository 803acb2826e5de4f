"""A scorecard's points in SQL."""

from misclass.learners.scorecard.bands import Bands, Groups
from misclass.learners.scorecard.card import Scorecard, ScoredColumn
from misclass.sql.columns import SqlColumns
from misclass.sql.dialects import case


def points_sql(card: Scorecard, class_index: int, columns: SqlColumns) -> str:
    """Add up one class's points, with a ``CASE`` for each column and a line for each band."""
    return " + ".join(_column_points(column, class_index, columns) for column in card.columns) or "0"


def _column_points(column: ScoredColumn, class_index: int, columns: SqlColumns) -> str:
    *of_tested, otherwise, of_missing = map(str, column.points[:, class_index].tolist())
    tests = [columns.is_missing(column.name), *_band_tests(column.name, column.bands, columns)]
    return case(zip(tests, [of_missing, *of_tested], strict=True), otherwise, indent="  ")


def _band_tests(name: str, bands: Bands, columns: SqlColumns) -> list[str]:
    """Give a test for each band but the last two: the one that takes the rest, and that of a missing value."""
    if isinstance(bands, Groups):
        known = [category for group in bands.members for category in group]
        return [columns.is_among(name, group, known) for group in bands.members]
    if bands.are_dates:
        return [f"{columns.day(name)} < {columns.dialect.text(day)}" for day in bands.written_edges]
    return [f"{columns.known_number(name)} < {columns.dialect.bound(edge)}" for edge in bands.edges]
