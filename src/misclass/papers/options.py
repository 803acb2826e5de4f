"""What a user asks of a study."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Generic, Literal, TypeVar

from pydantic import Field

from misclass._utils.options import Count, Folds, Options, ReadingOptions, RunOptions, SomeNames, Types
from misclass.papers.grids import Grid

if TYPE_CHECKING:  # reading the settings must not load pandas
    from misclass._utils.aliases import Classifier, ColumnLike, TableLike

Profile = Literal["quick", "paper"]


class StudySection(ReadingOptions):
    """The options that both studies have. Each study's subclass is its section of `params.yaml`."""

    # The study's name in commands, folders, the catalogue and MLflow.
    study: ClassVar[str]
    # The variant that the study takes of those data sets that have it.
    dataset_variant: ClassVar[str | None] = None

    datasets: SomeNames = Field(
        None, description="Names from `misclass data list`, or FILE:TARGET for your own. By default the profile's."
    )
    methods: SomeNames = Field(
        None, description="Names from `misclass methods`, or module:Name for your own. By default the paper's."
    )
    repeats: Count | None = Field(None, description="Repeats of the cross-validation; by default the profile's.")
    folds: Folds = Field(10, description="Folds of the cross-validation.")
    vary: Grid = Field(
        [], description="A setting, or the seed, with several values, as in rounds=10,50. Every combination is run."
    )

    # These are about the user's own tables alone, as are the options for reading.
    drop: SomeNames = Field(None, description="Columns of your own tables not to learn from.")
    positive: SomeNames = Field(
        None, description="The positive class of each of your own two-class tables; by default the smaller."
    )
    types: Types = Field([])

    def extra_datasets(self) -> list[str]:
        """Name the data sets that other settings add to `datasets`."""
        return []


class Sweep(Options):
    """The variants of a study, from several grids.

    Attributes
    ----------
    readings : list of grids
        The variants under which the paper's claims are judged.
    experiments : list of grids
        Further variants, which only serve the paper's open questions.
    """

    readings: list[Grid] = Field(min_length=1)
    experiments: list[Grid] = Field([])


SettingsT = TypeVar("SettingsT", bound=StudySection)


@dataclass(frozen=True)
class StudyRequest(Generic[SettingsT]):
    """One run of one study.

    Attributes
    ----------
    settings : StudySection
        The study's own settings. Their class says which study it is.
    profile : {"quick", "paper"}
        Chooses the data sets and the number of repeats, where the settings leave them open.
    seed : int
        The root of all folds, costs and first weights.
    run : RunOptions
        Where the work runs.
    tables : dict
        `(X, y)` for those names in `settings.datasets` that stand for a table in memory.
    estimators : dict
        The estimator for those names in `settings.methods` that stand for one in memory.
    sweep : Sweep, optional
        Takes the place of `settings.vary`.
    """

    settings: SettingsT
    profile: Profile
    seed: int
    run: RunOptions
    tables: "dict[str, tuple[TableLike, ColumnLike]]" = field(default_factory=dict)
    estimators: "dict[str, Classifier]" = field(default_factory=dict)
    sweep: Sweep | None = None

    @property
    def study(self) -> str:
        """The study's name."""
        return self.settings.study

    @property
    def keeps_models(self) -> bool:
        """Whether fitted models are stored with the results. A sweep has too many."""
        return self.sweep is None

    @property
    def logs_cells(self) -> bool:
        """Whether MLflow gets a run for each data set, method and setting. A sweep has too many."""
        return self.sweep is None
