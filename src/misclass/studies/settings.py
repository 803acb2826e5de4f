"""What a user asks of a study."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Generic, Literal, TypeVar

from pydantic import Field

from misclass.settings import Count, Execution, Folds, Settings, SomeNames, Texts

if TYPE_CHECKING:  # reading the settings must not load pandas
    from misclass.aliases import Classifier, ColumnLike, TableLike

Profile = Literal["quick", "paper"]


class StudySettings(Settings):
    """The settings that both studies have. Each study's subclass is its section of `params.yaml`."""

    # The study's name in commands, folders, the catalogue and MLflow.
    study: ClassVar[str]
    # The variant that the study takes of those data sets that have it.
    dataset_variant: ClassVar[str | None] = None

    datasets: SomeNames | None = Field(None, description="Names, or FILE:TARGET. By default the profile's.")
    methods: SomeNames | None = Field(None, description="Names, or module:Name. By default the paper's.")
    repeats: Count | None = Field(None, description="By default the profile's.")
    folds: Folds = 10

    # These are about the user's own tables alone.
    drop: SomeNames | None = Field(None, description="Columns of your own tables not to learn from.")
    positive: SomeNames | None = Field(None, description="Of your own two-class tables; by default the smaller class.")
    decimal: Literal[".", ","] | None = Field(None, description="Where a file of yours leaves it open.")
    dates: Literal["day-first", "month-first", "year-first"] | None = Field(None, description="Likewise.")
    types: Texts = Field([], description="Of your own tables: COLUMN=numeric, categorical, date or text.")
    encoding: str | None = Field(None, description="Of your own files. By default it is detected.")
    no_header: bool = Field(False, description="Your own files start with data. The columns are named 1, 2, ...")

    def extra_datasets(self) -> list[str]:
        """Name the data sets that other settings add to `datasets`."""
        return []


SettingsT = TypeVar("SettingsT", bound=StudySettings)


@dataclass(frozen=True)
class Request(Generic[SettingsT]):
    """One run of one study.

    Attributes
    ----------
    settings : StudySettings
        The study's own settings. Their class says which study it is.
    profile : {"quick", "paper"}
        Chooses the data sets and the number of repeats, where the settings leave them open.
    seed : int
        The root of all folds, costs and first weights.
    run : Execution
        Where the work runs.
    tables : dict
        `(X, y)` for those names in `settings.datasets` that stand for a table in memory.
    estimators : dict
        The estimator for those names in `settings.methods` that stand for one in memory.
    """

    settings: SettingsT
    profile: Profile
    seed: int
    run: Execution
    tables: "dict[str, tuple[TableLike, ColumnLike]]" = field(default_factory=dict)
    estimators: "dict[str, Classifier]" = field(default_factory=dict)

    @property
    def study(self) -> str:
        """The study's name."""
        return self.settings.study
