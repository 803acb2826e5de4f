"""The settings of the network study."""

from typing import ClassVar, Literal

from pydantic import Field

from misclass.settings import Count
from misclass.studies.settings import StudySettings


class NetworkStudy(StudySettings):
    """Zhou & Liu's study."""

    study: ClassVar[str] = "networks"

    kdd99: bool = Field(False, description="Add KDD-99, which the paper profile always has.")
    cost_types: list[Literal["a", "b", "c"]] = Field(["a", "b", "c"], min_length=1)
    curve_points: int = Field(11, ge=0, le=99, description="Cost ratios at which the cost curves refit.")
    hidden_units: Count = 10
    epochs: Count = 200
    weight_decay: float = Field(0.0, ge=0)
    scaling: Literal["unit", "standard", "none"] = Field("unit", description="Of numbers; unit is from 0 to 1.")

    def extra_datasets(self) -> list[str]:
        """Name KDD-99, if it was asked for."""
        return ["kdd99"] if self.kdd99 else []
