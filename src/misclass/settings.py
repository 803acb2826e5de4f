"""What all settings share, whether `params.yaml`, a command or a flow gives them: their checking, and `Execution`."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from misclass.errors import MisclassError, suggestion

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_CHARACTERS_QUOTED = 200
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}(?:[,.'’\s]\d{2,3})*[,.'’\s]\d{3}")


def _as_distinct_names(value: object) -> object:
    """Turn `"a, b"` or `["a", "b"]` into a list without blanks and repeats. Anything else is left for pydantic."""
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list | tuple):
        return items

    names = [str(item).strip() for item in items]
    return [name for name in dict.fromkeys(names) if name]


def _as_texts(value: object) -> object:
    """Let a setting be one text, a list of them, or a mapping such as `{bad: 0.9%}`."""
    if isinstance(value, Mapping):
        return [f"{name}={item}" for name, item in value.items()]
    if value is None:
        return []
    return [value] if isinstance(value, str) else value


def _without_thousands_separators(value: object) -> object:
    """Turn `"50,000"`, `"50.000"` or `"50 000"` into 50000. No count of rows has decimals, so none is ambiguous."""
    if isinstance(value, str) and _GROUPED_DIGITS.fullmatch(value.strip()):
        return re.sub(r"\D", "", value)
    return value


Names = Annotated[list[str], BeforeValidator(_as_distinct_names)]
SomeNames = Annotated[Names, Field(min_length=1)]
Texts = Annotated[list[str], BeforeValidator(_as_texts)]
Count = Annotated[int, Field(ge=1)]
Volume = Annotated[float, BeforeValidator(_without_thousands_separators), Field(gt=0)]
Folds = Annotated[int, Field(ge=2, le=100)]


class Settings(BaseModel):
    """Refuses unknown keys, and reports all mistakes in one error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @classmethod
    def checked(cls, origin: str = "the options", /, **values: object) -> Self:
        """Validate what the user gave.

        Parameters
        ----------
        origin : str, default="the options"
            Where the values come from, for the error message.
        **values : object
            The settings by name. None stands for the default.

        Returns
        -------
        Settings
            An instance of this class.
        """
        stated_values = {name: value for name, value in values.items() if value is not None}
        try:
            return cls(**stated_values)
        except ValidationError as error:
            mistakes = "; ".join(_describe(mistake) for mistake in error.errors())
            raise MisclassError(f"Mistakes in {origin}: {mistakes}.") from None


class Execution(Settings):
    """Where the work runs. Rounding aside, none of it changes a result."""

    jobs: Count | None = Field(None, description="Worker processes; by default one for each core.")
    device: str = Field("cpu", description="Where networks train: cpu, cuda, or torch (torch on the CPU).")
    cluster: str | None = Field(None, description="The address of a Dask scheduler.")
    track: bool = Field(True, description="Log the runs to MLflow.")


def _describe(mistake: "ErrorDetails") -> str:
    keys = mistake["loc"]  # from the outermost section to the setting itself
    setting = ".".join(str(key) for key in keys)

    if mistake["type"] == "extra_forbidden":
        return f"{setting} is not a setting{suggestion(keys[-1], _setting_names(Settings))}"
    if mistake["type"] == "missing":
        return f"{setting} is missing"
    return f"{setting} is {repr(mistake['input'])[:_CHARACTERS_QUOTED]} ({mistake['msg']})"


def _setting_names(section: type[Settings]) -> list[str]:
    """List the settings of a class and of all that derive from it."""
    names = list(section.model_fields)
    for subclass in section.__subclasses__():
        names += _setting_names(subclass)
    return names
