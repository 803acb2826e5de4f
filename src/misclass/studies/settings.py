"""What a user asks of a study."""

from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

from pydantic import Field

from misclass.settings import Count, Execution, Folds, Settings, SomeNames

Profile = Literal["quick", "paper"]


class StudySettings(Settings):
    """The settings that both studies have. Each study's subclass is its section of `params.yaml`."""

    # The study's name in commands, folders, the catalogue and MLflow.
    study: ClassVar[str]
    # The variant that the study takes of those data sets that have it.
    dataset_variant: ClassVar[str | None] = None

    datasets: SomeNames | None = Field(None, description="By default the profile's.")
    methods: SomeNames | None = Field(None, description="By default the paper's.")
    repeats: Count | None = Field(None, description="By default the profile's.")
    folds: Folds = 10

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
    """

    settings: SettingsT
    profile: Profile
    seed: int
    run: Execution

    @property
    def study(self) -> str:
        """The study's name."""
        return self.settings.study
