"""The settings of the boosting study."""

from typing import Annotated

from pydantic import Field

from misclass.settings import Count
from misclass.studies.settings import Study


class BoostingStudy(Study):
    """Yin et al.'s study."""

    negative_costs: list[Annotated[float, Field(gt=0, le=1)]] = Field([k / 10 for k in range(1, 11)], min_length=1)
    rounds: Count = 20
    max_depth: Count | None = Field(None, description="By default no limit.")
    resample: bool = True
