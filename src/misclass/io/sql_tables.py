"""Appending rows to a user's table in a database, or creating it. Every name stays a name, exactly as it is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from misclass.errors import MisclassError, listing

_ROWS_AT_ONCE = 10_000
_DECIMAL_DIGITS = 38
_ADVICE = "Change the table, or name a new one."


class MisfitError(MisclassError):
    """A database cannot take the rows. The message follows a sentence that names it."""


@dataclass(frozen=True)
class SqlTable:
    """The name of a table, and of its schema unless that is the connection's own."""

    name: str
    schema: str | None = None

    @classmethod
    def named(cls, text: str) -> Self:
        """Read a name. What stands before its first dot is a schema.

        Examples
        --------
        >>> SqlTable.named("Loans; 2026"), SqlTable.named("risk.loans.v2")
        (SqlTable(name='Loans; 2026', schema=None), SqlTable(name='loans.v2', schema='risk'))
        """
        schema, dot, name = text.partition(".")
        if not schema or (dot and not name):
            raise MisclassError(f"{text!r} is no name of a table. Write TABLE or SCHEMA.TABLE.")
        return cls(name, schema) if dot else cls(text)

    def __str__(self) -> str:
        return repr(f"{self.schema}.{self.name}" if self.schema else self.name)

    def require_fit(self, connection: sa.Connection, rows: pa.Table) -> None:
        """Refuse a table that could not take rows like these. The caller must roll back afterwards."""
        table, exists = self._describe(connection, rows.schema)
        _convert(rows, table, connection.dialect)
        if exists:  # this needs the permission, and adds nothing
            no_rows = sa.select(*(sa.null() for _ in table.columns)).where(sa.false())
            connection.execute(table.insert().from_select(list(table.columns), no_rows))
        elif connection.dialect.name == "postgresql":  # MySQL and others cannot take this back
            table.create(connection)

    def append(self, connection: sa.Connection, schema: pa.Schema, batches: Iterable[pa.Table]) -> None:
        """Add rows within the connection's transaction. A table that is not there is created for the `schema`."""
        table, exists = self._describe(connection, schema)
        if not exists:
            table.create(connection)
        for batch in batches:
            for rows in _convert(batch, table, connection.dialect).to_batches(_ROWS_AT_ONCE):
                if len(rows):  # no rows at all would insert one, of defaults
                    connection.execute(table.insert(), rows.to_pylist())

    def _describe(self, connection: sa.Connection, fields: pa.Schema) -> tuple[sa.Table, bool]:
        """Give the table with a column for each field, in their order, and say whether it exists."""
        dialect, inspector = connection.dialect, sa.inspect(connection)
        _require_storable([*filter(None, [self.schema]), self.name, *fields.names], dialect)
        _require_distinct(fields.names, dialect)
        if self.schema and not inspector.has_schema(self.schema):
            raise MisfitError(f"It has no schema {self.schema!r}. A dot separates the schema from the table's name.")

        if exists := inspector.has_table(self.name, self.schema):
            found = self._match(inspector.get_columns(self.name, self.schema), fields.names)
            columns = [(column["name"], column["type"]) for column in found]
        else:
            columns = [(field.name, _sql_type(field.type, dialect)) for field in fields]
        # The keys name the statement's parameters, so that no text of the user's does.
        keyed = [sa.Column(*column, key=f"c{index}", quote=True) for index, column in enumerate(columns)]
        return sa.Table(self.name, sa.MetaData(), *keyed, schema=self.schema, quote=True, quote_schema=True), exists

    def _match(self, columns: list[Any], names: list[str]) -> list[Any]:
        """Find each name's column, in another letter case if need be. The other columns must fill themselves."""
        others = {column["name"]: column for column in columns}
        found = {name: others.pop(name) for name in names if name in others}
        for name in names:
            alike = [other for other in others if other.lower() == name.lower()]
            if name not in found and len(alike) == 1:
                found[name] = others.pop(alike[0])

        if absent := [name for name in names if name not in found]:
            raise MisfitError(f"The table {self} has no column {listing(absent)}. {_ADVICE}")
        if required := [name for name, column in others.items() if _needs_a_value(column)]:
            raise MisfitError(
                f"The table {self} needs a value in {listing(required)}, which the output lacks. {_ADVICE}"
            )
        return [found[name] for name in names]


def _needs_a_value(column: Any) -> bool:
    fills_itself = any(column.get(how) for how in ("default", "autoincrement", "identity", "computed"))
    is_sqlite_row_id = column.get("primary_key") and isinstance(column["type"], sa.Integer)
    return not (column["nullable"] or fills_itself or is_sqlite_row_id)


def _require_storable(names: list[str], dialect: sa.Dialect) -> None:
    """PostgreSQL would cut a long name short, without an error."""
    most = dialect.max_identifier_length
    if too_long := [name for name in names if len(name.encode(errors="replace")) > most]:
        raise MisfitError(
            f"Its names have at most {most} bytes, unlike {listing(too_long)}. Shorten them, or write Parquet."
        )


def _require_distinct(names: list[str], dialect: sa.Dialect) -> None:
    """All but PostgreSQL take ``a`` and ``A`` for one name."""
    keys = [name if dialect.name == "postgresql" else name.encode(errors="replace").lower() for name in names]
    if alike := [name for name, key in zip(names, keys, strict=True) if keys.count(key) > 1]:
        raise MisfitError(f"It cannot tell the columns {listing(alike)} apart. Rename one, or write Parquet.")


def _sql_type(value_type: pa.DataType, dialect: sa.Dialect) -> sa.types.TypeEngine:
    """Choose the type of a new column."""
    if pa.types.is_decimal(value_type) or pa.types.is_uint64(value_type):
        if dialect.name == "sqlite":  # its decimals are floats, which lose digits
            return sa.Text()
        size = () if dialect.name == "postgresql" else (_DECIMAL_DIGITS, getattr(value_type, "scale", 0))
        return sa.Numeric(*size)
    if pa.types.is_timestamp(value_type):
        return sa.DateTime(timezone=value_type.tz is not None)
    types: dict[Callable[[pa.DataType], bool], sa.types.TypeEngine] = {
        pa.types.is_boolean: sa.Boolean(),
        pa.types.is_integer: sa.BigInteger(),
        pa.types.is_floating: sa.Double(),
        pa.types.is_time: sa.Time(),
        pa.types.is_duration: sa.Interval(),
    }
    return next((sql_type for is_one, sql_type in types.items() if is_one(value_type)), sa.Text())


def _convert(rows: pa.Table, table: sa.Table, dialect: sa.Dialect) -> pa.Table:
    """Give the rows the types and the keys of the table's columns."""
    converted = {}
    for values, column in zip(rows.columns, table.columns, strict=True):
        try:
            converted[column.key] = _as_values_of(column.type, values, dialect)
        except (pa.ArrowException, ValueError):  # whose message would quote a value
            raise MisfitError(
                f"The column {str(column.name)!r} has the type {column.type.compile(dialect)}, which does not hold "
                f"the output's values ({values.type}). {_ADVICE}"
            ) from None
    return pa.table(converted)


def _as_values_of(sql_type: sa.types.TypeEngine, values: pa.ChunkedArray, dialect: sa.Dialect) -> pa.ChunkedArray:
    """Cast values to a column's type, or raise `ValueError` if that would change one."""
    if isinstance(sql_type, sa.String):
        values = values.cast(pa.string())
        if sql_type.length and dialect.name != "sqlite":
            _require(not pc.any(pc.greater(pc.utf8_length(values), sql_type.length)).as_py())
        return values

    if is_text := pa.types.is_string(values.type):  # as every column of a CSV file is
        values = pc.if_else(pc.equal(values, ""), None, values)
    if values.null_count == len(values):
        return values

    if isinstance(sql_type, sa.DateTime | sa.Date):
        _require(is_text or pa.types.is_timestamp(values.type))
        return _as_times(sql_type, values, dialect)
    if isinstance(sql_type, sa.Boolean | sa.Integer | sa.Float | sa.Numeric):
        _require(not pa.types.is_temporal(values.type))
        if isinstance(sql_type, sa.Boolean):
            _require(is_text or values.cast(pa.bool_()).cast(values.type).equals(values))
            return values.cast(pa.bool_())
        if isinstance(sql_type, sa.Numeric) and not pa.types.is_boolean(values.type):
            values.cast(pa.float64(), safe=False)  # only to refuse other text; the database gets every digit
            return values
        return values.cast(pa.int64() if isinstance(sql_type, sa.Integer) else pa.float64())
    if isinstance(sql_type, sa.Time | sa.Interval):
        _require(is_text or (pa.types.is_time if isinstance(sql_type, sa.Time) else pa.types.is_duration)(values.type))
    return values  # the database reads a UUID and the like from its text


def _as_times(sql_type: sa.DateTime | sa.Date, values: pa.ChunkedArray, dialect: sa.Dialect) -> pa.ChunkedArray:
    """A time without a zone does not fit a column with one, or the reverse. SQLite has none, and gets UTC."""
    has_zone = getattr(sql_type, "timezone", False)
    if pa.types.is_timestamp(values.type) and dialect.name != "sqlite":
        _require(has_zone == (values.type.tz is not None))
    # Python's times have no nanoseconds.
    times = values.cast(pa.timestamp("us", "UTC" if has_zone else None), safe=False)
    if isinstance(sql_type, sa.DateTime):
        return times
    _require(times.cast(pa.date32()).cast(times.type).equals(times))
    return times.cast(pa.date32())


def _require(fits: bool) -> None:
    if not fits:
        raise ValueError
