"""The base of every command's options, and the types of their fields.

A command's options are one pydantic model. Its command line, its Python function, its section of `params.yaml`, its
Prefect form and its MLflow parameters are all made from that model, so a new option is one new field.
Nothing heavy is imported here, which keeps `--help` instant.
"""

import csv
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)
from pydantic.fields import FieldInfo

from misclass._utils.object_stores import is_object_store
from misclass._utils.passwords import without_passwords
from misclass._utils.paths import AddressError, require_local
from misclass._utils.spelling import option_name
from misclass.errors import MisclassError, suggestion

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_CHARACTERS_QUOTED = 200
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}(?:[,.'’\s]\d{2,3})*[,.'’\s]\d{3}")
_HOLD_ROWS = ("DATA", "COLUMN", "COLUMN:CLASS")  # in Python, these options may hold a value for each row
_FROM_PYTHON = "from Python"  # the context of a validation in which fields may hold arrays and other objects


@dataclass(frozen=True)
class Usage:
    """How an option is shown. A field has one among its annotations.

    Attributes
    ----------
    metavar : str, optional
        Stands for the value in `--help`.
    python_type : str, optional
        The type in the Python function's docstring. By default it follows from the annotation.
    panel : str, optional
        The heading under which `--help` lists it.
    variable : str, optional
        An environment variable that stands in for the flag.
    """

    metavar: str | None = None
    python_type: str | None = None
    panel: str | None = None
    variable: str | None = None

    @classmethod
    def of(cls, field: FieldInfo) -> "Usage":
        """Merge a field's annotations, of which a later one overrides an earlier."""
        usages = [vars(item) for item in field.metadata if isinstance(item, cls)]
        return cls(**{name: value for usage in usages for name, value in usage.items() if value})


class Options(BaseModel):
    """Refuses unknown keys, and reports all mistakes in one error."""

    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, hide_input_in_errors=True
    )

    @classmethod
    def checked(cls, file: str | None = None, /, **values: object) -> Self:
        """Validate options that were written as text, numbers and lists.

        Parameters
        ----------
        file : str, optional
            The file that they come from, for the error.
        **values : object
            By the names of their fields. None stands for the default.
        """
        return cls._validate(values, file, context=None)

    @classmethod
    def from_python(cls, **values: object) -> Self:
        """Validate a function's arguments, which may also be arrays, tables, estimators and the like."""
        return cls._validate(values, None, _FROM_PYTHON)

    @classmethod
    def _validate(cls, values: Mapping[str, object], file: str | None, context: str | None) -> Self:
        stated = {name: value for name, value in values.items() if value is not None}
        try:
            return cls.model_validate(stated, context=context)
        except ValidationError as error:
            mistakes = "; ".join(_describe(mistake, in_file=bool(file)) for mistake in error.errors())
            raise MisclassError(f"Mistakes in {file or 'the options'}: {mistakes}.") from None

    def as_text(self, section: type["Options"]) -> dict[str, str]:
        """Write out the options of a base class that have a value, as a run's parameters. No user's row is in them."""
        texts = {}
        for name, field in section.model_fields.items():
            if (value := getattr(self, name)) is not None:
                may_hold_rows = Usage.of(field).metavar in _HOLD_ROWS and field.annotation != list[str]
                holds_rows = may_hold_rows and not isinstance(value, str | int)
                texts[name] = "(given in Python)" if holds_rows else _as_text(value)
        return {name: text for name, text in texts.items() if text}


def _as_text(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name}={_as_text(item)}" if item is not None else str(name) for name, item in value.items())
    if isinstance(value, list | tuple | set):
        return ", ".join(map(_as_text, value))
    is_large = hasattr(value, "fit") or (hasattr(value, "__len__") and not isinstance(value, str))
    return f"({type(value).__name__})" if is_large else without_passwords(str(value))


def _describe(mistake: "ErrorDetails", in_file: bool) -> str:
    keys = [str(key) for key in mistake["loc"]]  # from the outermost section to the option itself
    if mistake["type"] == "value_error" and isinstance(mistake["input"], dict):  # the options do not go together
        return ": ".join([*keys, str(mistake["ctx"]["error"])])
    name = ".".join(keys) if in_file else option_name(keys[0])

    if mistake["type"] == "extra_forbidden":
        return f"{name} is not a setting{suggestion(keys[-1], _field_names(Options))}"
    if mistake["type"] == "missing":
        return f"{name} is missing"
    if isinstance(error := mistake.get("ctx", {}).get("error"), AddressError):  # whose password must not be quoted
        return f"{name}: {str(error).removesuffix('.')}"
    return f"{name} is {repr(_without_passwords(mistake['input']))[:_CHARACTERS_QUOTED]} ({mistake['msg']})"


def _without_passwords(value: object) -> object:
    if isinstance(value, dict):
        return {name: _without_passwords(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_passwords, value))
    return without_passwords(value) if isinstance(value, str) else value


def _field_names(model: type[Options]) -> list[str]:
    """List the fields of a model and of all that derive from it."""
    return [*model.model_fields, *(name for subclass in model.__subclasses__() for name in _field_names(subclass))]


# The types of fields


def in_python(convert: Callable[[Any], Any] = lambda value: value) -> WrapValidator:
    """Let Python give a field any object in place of its text. The code that uses the option then checks it."""

    def validate(value: object, as_text: ValidatorFunctionWrapHandler, info: ValidationInfo) -> object:
        return convert(value) if info.context == _FROM_PYTHON else as_text(value)

    return WrapValidator(validate)


def _split_at_commas(value: object) -> object:
    """Turn `"a, b"` or `["a", "b"]` into a list without blanks and repeats. Anything else is left for pydantic.

    A name that holds a comma is written in double quotes.
    """
    items = next(csv.reader([value], skipinitialspace=True), []) if isinstance(value, str) else value
    if not isinstance(items, list | tuple):
        return items
    names = [item if type(item) in (float, int) else str(item).strip() for item in items]
    return [name for name in dict.fromkeys(names) if name != ""]


def _none_as_empty(value: object) -> object:
    return [] if value is None else value


def _whole_names(value: object) -> list[str]:
    """List one name or several. In Python a name may hold commas."""
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(name) for name in (value if is_several else [value])]  # type: ignore[attr-defined]


def _as_texts(value: object) -> object:
    """Let an option be one text, a list of them, or a mapping such as `{bad: 0.9%}`."""
    if isinstance(value, Mapping):
        items = [",".join(map(str, item)) if isinstance(item, list) else item for item in value.values()]
        return [f"{name}={item}" for name, item in zip(value, items, strict=True)]
    if value is None:
        return []
    return [value] if isinstance(value, str) else value


def _without_thousands_separators(value: object) -> object:
    """Turn `"50,000"`, `"50.000"` or `"50 000"` into 50000. No count of rows has decimals, so none is ambiguous."""
    if isinstance(value, str) and _GROUPED_DIGITS.fullmatch(value.strip()):
        return re.sub(r"\D", "", value)
    return value


def path_as_text(value: object) -> object:
    """Write a path as text, and leave any other object as it is."""
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _path_or_object_store(value: object) -> object:
    if isinstance(value, str | os.PathLike) and not is_object_store(value):
        require_local(value)
    return path_as_text(value)


def _scheduler_address(address: str | None) -> str | None:
    """A scheduler's address has no user and no settings. Dask would look a password up as a host, and quote it."""
    if address and (re.search("[@=]", address) or without_passwords(address) != address):
        raise AddressError("This is no address of a Dask scheduler. Write it as tcp://host:port.")
    return address


BETWEEN_COMMAS = BeforeValidator(_split_at_commas)

Count = Annotated[int, Field(ge=1)]
Folds = Annotated[int, Field(ge=2, le=100)]
Volume = Annotated[PositiveFloat | None, BeforeValidator(_without_thousands_separators)]
Folder = Annotated[str | None, BeforeValidator(_path_or_object_store), Usage("DIR", "str or path")]
Cluster = Annotated[str | None, AfterValidator(_scheduler_address), Usage("ADDRESS")]
Names = Annotated[
    list[str],
    BeforeValidator(_none_as_empty),
    BETWEEN_COMMAS,
    in_python(_whole_names),
    Usage("A,B", "str or list of str"),
]
SomeNames = Annotated[
    Annotated[list[str], Field(min_length=1)] | None, BETWEEN_COMMAS, Usage("A,B", "str or list of str")
]
# Each entry is a text of its own, so the flag is repeated for several.
Texts = Annotated[list[str], BeforeValidator(_as_texts), in_python()]
Column = Annotated[str | None, in_python(), Usage("COLUMN", "str or array-like of shape (n_rows,)")]

# Options that several commands have

DECISION = "The decision"
_READING = "Reading the table"
_RUNNING = "Running"

Table = Annotated[
    str,
    in_python(path_as_text),
    Usage("DATA", "DataFrame, array-like or path"),
    Field(
        description="The table: a file, here or as s3://..., or the address of a database with a query. A file may be "
        "CSV, a workbook, Parquet, JSON lines, ARFF, Stata, SPSS or SAS."
    ),
]
OptionalTable = Annotated[Table | None, *get_args(Table)[1:]]
SqlQuery = Annotated[
    str | None, Usage("SQL", panel=_READING), Field(description="The SELECT that gives the rows of a database.")
]
SavedModel = Annotated[
    str,
    in_python(path_as_text),
    Usage("MODEL", "classifier, str or path"),
    Field(description="A saved model's folder, here or as s3://..., or an address like models:/NAME@champion."),
]
CostFile = Annotated[str | None, in_python(path_as_text), Usage("FILE", "CostMatrix, dict, DataFrame or path")]
Limits = Annotated[Texts, Usage("ACTION=MOST", "list of Limit", DECISION)]
BaseRates = Annotated[Texts, Usage("CLASS=SHARE", "dict", DECISION)]
Types = Annotated[
    Texts,
    Usage("COLUMN=TYPE", "dict", _READING),
    Field(description="A column's type in place of a guess: numeric, categorical, date or text."),
]
Missing = Annotated[
    Texts,
    Usage("COLUMN=CODES", "dict", _READING),
    Field(description="A column's own codes for a missing value, as in age=-999,-1."),
]
Trust = Annotated[
    list[str],
    BETWEEN_COMMAS,
    in_python(),
    Usage("TYPES", "list of str", variable="MISCLASS_TRUST"),
    Field(description="The foreign types that a saved model may load, which runs their code."),
]
Seed = Annotated[int, Usage(panel=_RUNNING), Field(description="The same seed gives the same results.")]


class ReadingOptions(Options):
    """What a user's file may leave open."""

    decimal: Annotated[Literal[".", ","] | None, Usage(panel=_READING)] = Field(
        None, description="The decimal mark, where a file leaves it open."
    )
    dates: Annotated[Literal["day-first", "month-first", "year-first"] | None, Usage(panel=_READING)] = Field(
        None, description="The order of a date's numbers, where a file leaves it open."
    )
    encoding: Annotated[str | None, Usage("NAME", panel=_READING)] = Field(
        None, description="A file's encoding, such as windows-1250. By default it is detected."
    )
    no_header: Annotated[bool, Usage(panel=_READING)] = Field(
        False, description="A file's first row is data. The columns are named 1, 2, ..."
    )


class RunOptions(Options):
    """Where the work runs. Rounding aside, none of it changes a result."""

    jobs: Annotated[Count | None, Usage(panel=_RUNNING)] = Field(
        None, description="Worker processes; by default one for each core."
    )
    device: Annotated[str, Usage("NAME", panel=_RUNNING)] = Field(
        "cpu", description="Where networks train: cpu, cuda, or torch (torch on the CPU)."
    )
    cluster: Annotated[Cluster, Usage(panel=_RUNNING)] = Field(
        None, description="The address of a Dask scheduler to run on."
    )
    track: Annotated[bool, Usage(panel=_RUNNING)] = Field(
        True, description="Log the runs to MLflow: to MLFLOW_TRACKING_URI, or else to ./mlruns."
    )
