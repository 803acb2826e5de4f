"""Every setting of the studies and of `compare`, as `params.yaml`, the commands and the flows give them."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from misclass.errors import MisclassError, suggestion


def _names(value: Any) -> Any:
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list | tuple):
        return items
    return list(dict.fromkeys(name for item in items if (name := str(item).strip())))


Names = Annotated[list[str], BeforeValidator(_names)]
SomeNames = Annotated[Names, Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]
Folds = Annotated[int, Field(ge=2, le=100)]


class Settings(BaseModel):
    """Refuses unknown keys, and reports all mistakes in one error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @classmethod
    def checked(cls, origin: str = "the options", /, **values: Any) -> Self:
        """Validate the values; None stands for the default."""
        try:
            return cls(**{key: value for key, value in values.items() if value is not None})
        except ValidationError as error:
            problems = "; ".join(cls._problem(item) for item in error.errors())
            raise MisclassError(f"Mistakes in {origin}: {problems}.") from None

    @classmethod
    def _problem(cls, item: Any) -> str:
        where = ".".join(map(str, item["loc"]))
        if item["type"] == "extra_forbidden":
            kinds = Settings.__subclasses__()
            kinds += [special for kind in kinds for special in kind.__subclasses__()]
            known = [name for kind in kinds for name in kind.model_fields]
            return f"{where} is not a setting{suggestion(item['loc'][-1], known)}"
        return f"{where} is missing" if item["type"] == "missing" else f"{where} is {item['input']!r} ({item['msg']})"


class Execution(Settings):
    """Where the work runs. Rounding aside, none of it changes a result."""

    jobs: Count | None = Field(None, description="Worker processes; by default one for each core.")
    device: str = Field("cpu", description="Where networks train: cpu, cuda, or torch (torch on the CPU).")
    cluster: str | None = Field(None, description="The address of a Dask scheduler.")
    track: bool = Field(True, description="Log the runs to MLflow.")
