"""The settings of the boosting study."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from misclass.settings import Count
from misclass.studies.settings import StudySettings

# The paper's C_N: the cost of a false alarm, where a missed positive costs 1.
NegativeCost = Annotated[float, Field(gt=0, le=1)]


class BoostingStudy(StudySettings):
    """Yin et al.'s study."""

    study: ClassVar[str] = "boosting"
    dataset_variant: ClassVar[str | None] = "binary"

    negative_costs: list[NegativeCost] = Field([tenths / 10 for tenths in range(1, 11)], min_length=1)
    rounds: Count = 20
    tree: Literal["entropy", "c45"] = Field("entropy", description="c45 is pruned, and splits by gain ratio.")
    max_depth: Count | None = Field(None, description="By default no limit.")
    resample: bool = True
