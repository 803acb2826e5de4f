"""The options of the network study."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from misclass._utils.options import BETWEEN_COMMAS, Count, Usage
from misclass.papers.options import StudySection

_PANEL = Usage(panel="The network study")


class NetworkStudy(StudySection):
    """Zhou & Liu's study."""

    study: ClassVar[str] = "networks"

    kdd99: Annotated[bool, _PANEL] = Field(
        False, description="Networks: add KDD-99, which the paper profile always has."
    )
    cost_types: Annotated[list[Literal["a", "b", "c"]], BETWEEN_COMMAS, Usage("A,B", "list of str"), _PANEL] = Field(
        ["a", "b", "c"], min_length=1, description="Networks: the paper's types of random cost matrix, a, b and c."
    )
    curve_points: Annotated[int, _PANEL] = Field(
        11, ge=0, le=99, description="Networks: the cost ratios at which the cost curves refit."
    )
    hidden_units: Annotated[Count, _PANEL] = Field(10, description="Networks: the size of the hidden layer.")
    epochs: Annotated[Count, _PANEL] = Field(200, description="Networks: passes over the training rows.")
    weight_decay: Annotated[float, _PANEL] = Field(0.0, ge=0, description="Networks: the penalty on large weights.")
    scaling: Annotated[Literal["unit", "standard", "none"], _PANEL] = Field(
        "unit", description="Networks: how numbers are scaled. unit is from 0 to 1."
    )
    multiclass: Annotated[Literal["direct", "pairwise"], _PANEL] = Field(
        "direct", description="Networks: pairwise applies each method to every pair of classes, and lets them vote."
    )
    bags: Annotated[Count, _PANEL] = Field(10, description="Networks: the bootstrap samples of bagged-ensemble.")

    def extra_datasets(self) -> list[str]:
        """Name KDD-99, if it was asked for."""
        return ["kdd99"] if self.kdd99 else []
