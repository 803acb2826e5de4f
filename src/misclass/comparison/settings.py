"""The settings of `compare`, as the command, `params.yaml` and the Prefect form give them."""

from typing import Literal

from pydantic import Field

from misclass.settings import Count, Folds, Names, Settings, SomeNames


class ComparisonSettings(Settings):
    """How methods are compared on a table."""

    methods: SomeNames | None = Field(None, description="By default those that suit; or all; or module:Name.")
    folds: Folds | None = None
    repeats: Count | None = None
    drop: Names = Field([], description="Columns not to learn from.")
    effort: Literal["low", "normal", "high"] = Field("normal", description="Of auto and the min-risk methods.")


class TableComparison(ComparisonSettings):
    """A comparison on files."""

    table: str = Field(description="A CSV, TSV, xlsx, Parquet or ARFF file.")
    target: str = Field(description="The column that holds the class.")
    costs: str = Field(description="The cost file.")
    group: str | None = Field(None, description="Rows that share this column's value stay in one fold.")
    time: str | None = Field(None, description="Train on earlier rows and test on later ones.")
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    register_as: str | None = Field(None, description="The winner's name in MLflow's registry.")
    trust: Names = Field([], description="Foreign types that the champion may load.")
