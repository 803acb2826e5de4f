"""The options of the boosting study."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from misclass._utils.options import BETWEEN_COMMAS, Count, Folds, Usage
from misclass.papers.options import StudySection

# The paper's C_N: the cost of a false alarm, where a missed positive costs 1.
NegativeCost = Annotated[float, Field(gt=0, le=1)]
_PANEL = Usage(panel="The boosting study")


class BoostingStudy(StudySection):
    """Yin et al.'s study."""

    study: ClassVar[str] = "boosting"
    dataset_variant: ClassVar[str | None] = "binary"

    negative_costs: Annotated[list[NegativeCost], BETWEEN_COMMAS, Usage("A,B", "list of float"), _PANEL] = Field(
        [tenths / 10 for tenths in range(1, 11)],
        min_length=1,
        description="Boosting: the costs C_N of a false alarm, where a missed positive costs 1.",
    )
    rounds: Annotated[Count, _PANEL] = Field(20, description="Boosting: the number of trees.")
    tree: Annotated[Literal["entropy", "c45"], _PANEL] = Field(
        "entropy", description="Boosting: the kind of tree. c45 is pruned, and splits by gain ratio."
    )
    max_depth: Annotated[Count | None, _PANEL] = Field(None, description="Boosting: of a tree; by default no limit.")
    resample: Annotated[bool, _PANEL] = Field(True, description="Boosting: draw rows by their weights.")
    start: Annotated[Literal["uniform", "costs"], _PANEL] = Field(
        "uniform", description="Boosting: the rows' first weights, which are equal or in proportion to their costs."
    )
    vote: Annotated[Literal["plain", "min-cost"], _PANEL] = Field(
        "plain", description="Boosting: min-cost weighs each class's votes by its cost."
    )
    tuning_folds: Annotated[Folds | None, _PANEL] = Field(
        None, description="Boosting: also choose C_N within each fold's training rows, by so many folds."
    )
