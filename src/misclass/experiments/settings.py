"""Every setting of the studies and of `compare`, as `params.yaml`, the commands and the flows give them."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from misclass.errors import MisclassError, suggestion

VERSION = 1
Profile = Literal["quick", "paper"]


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
            known = [
                name for model in Settings.__subclasses__() + Study.__subclasses__() for name in model.model_fields
            ]
            return f"{where} is not a setting{suggestion(item['loc'][-1], known)}"
        return f"{where} is missing" if item["type"] == "missing" else f"{where} is {item['input']!r} ({item['msg']})"


class Execution(Settings):
    """Where the work runs. Rounding aside, none of it changes a result."""

    jobs: Count | None = Field(None, description="Worker processes; by default one for each core.")
    device: str = Field("cpu", description="Where networks train: cpu, cuda, or torch (torch on the CPU).")
    cluster: str | None = Field(None, description="The address of a Dask scheduler.")
    track: bool = Field(True, description="Log the runs to MLflow.")


class Study(Settings):
    """What both studies have."""

    datasets: SomeNames | None = Field(None, description="By default the profile's.")
    methods: SomeNames | None = Field(None, description="By default the paper's.")
    repeats: Count | None = Field(None, description="By default the profile's.")
    folds: Folds = 10


class NetworkStudy(Study):
    """Zhou & Liu's study."""

    kdd99: bool = Field(False, description="Add KDD-99, which the paper profile always has.")
    cost_types: list[Literal["a", "b", "c"]] = Field(["a", "b", "c"], min_length=1)
    curve_points: int = Field(11, ge=0, le=99, description="Cost ratios at which the cost curves refit.")
    hidden_units: Count = 10
    epochs: Count = 200
    weight_decay: float = Field(0.0, ge=0)


class BoostingStudy(Study):
    """Yin et al.'s study."""

    negative_costs: list[Annotated[float, Field(gt=0, le=1)]] = Field([k / 10 for k in range(1, 11)], min_length=1)
    rounds: Count = 20
    max_depth: Count | None = Field(None, description="By default no limit.")
    resample: bool = True


class Contest(Settings):
    """How methods are compared on a table."""

    methods: SomeNames | None = Field(None, description="By default those that suit the table; or: all.")
    folds: Folds | None = None
    repeats: Count | None = None
    drop: Names = Field([], description="Columns not to learn from.")
    effort: Literal["low", "normal", "high"] = Field("normal", description="Of auto and the min-risk methods.")


class TableContest(Contest):
    """A comparison on files."""

    table: str = Field(description="A CSV, TSV, xlsx, Parquet or ARFF file.")
    target: str = Field(description="The column that holds the class.")
    costs: str = Field(description="The cost file.")
    group: str | None = Field(None, description="Rows that share this column's value stay in one fold.")
    time: str | None = Field(None, description="Train on earlier rows and test on later ones.")
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    register_as: str | None = Field(None, description="The winner's name in MLflow's registry.")


class Params(Settings):
    """`params.yaml`."""

    version: Literal[1] = 1
    profile: Profile = "quick"
    seed: int = 0
    run: Execution = Execution.checked()
    networks: NetworkStudy = NetworkStudy.checked()
    boosting: BoostingStudy = BoostingStudy.checked()
    compare: TableContest | None = None

    @classmethod
    def read(cls, path: Path) -> "Params":
        """Read and validate the file."""
        try:
            values = yaml.safe_load(path.read_bytes()) or {}
        except (OSError, yaml.YAMLError) as error:
            raise MisclassError(f"Cannot read {path}: {error}") from error
        if not isinstance(values, dict):
            raise MisclassError(f"{path} must hold settings as `name: value`.")
        if isinstance(values.get("version"), int) and values["version"] > VERSION:
            raise MisclassError(f"{path} has version {values['version']}, which is too new. Upgrade misclass.")
        return cls.checked(str(path), **{str(key): value for key, value in values.items()})

    def study(self, name: str) -> Study:
        """One study's section."""
        return getattr(self, name)
