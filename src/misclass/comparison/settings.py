"""The settings of `compare`, as the command, `params.yaml` and the Prefect form give them."""

from typing import Literal

from pydantic import Field

from misclass.settings import Count, Folds, Names, Settings, SomeNames, Texts, Volume


class ComparisonSettings(Settings):
    """How methods are compared on a table."""

    methods: SomeNames | None = Field(None, description="By default those that suit; or all; or module:Name.")
    folds: Folds | None = None
    repeats: Count | None = None
    drop: Names = Field([], description="Columns not to learn from.")
    effort: Literal["low", "normal", "high"] = Field("normal", description="Of auto and the min-risk methods.")
    volume: Volume | None = Field(None, description="Rows a year, to state the saving a year.")
    currency: str | None = Field(None, max_length=20, description="The unit of the costs, such as EUR.")


class TableComparison(ComparisonSettings):
    """A comparison on files."""

    table: str = Field(description="A table: CSV, a workbook, Parquet, JSON lines, ARFF, Stata, SPSS or SAS.")
    target: str = Field(description="The column that holds the class.")
    costs: str = Field(description="The cost file.")
    group: str | None = Field(None, description="Rows that share this column's value stay in one fold.")
    time: str | None = Field(None, description="Train on earlier rows and test on later ones.")
    id: str | None = Field(None, description="The column that names each row across exports. Not learned from.")
    limits: Texts = Field([], description="Such as review=3%, review=200/5000, or offer=10000/5000:25 + 0.1 * value.")
    base_rates: Texts = Field([], description="The classes' true shares if the table was sampled, such as bad=0.9%.")
    weight: str | None = Field(None, description="The column of row weights, for training and evidence alike.")
    baseline: str | None = Field(None, description="The column of today's decisions, to be beaten.")
    scores: str | None = Field(None, description="COLUMN:CLASS, for an existing model's scores.")
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first", "year-first"] | None = None
    encoding: str | None = Field(None, description="Such as windows-1250. By default it is detected.")
    no_header: bool = Field(False, description="The first row is data. The columns are named 1, 2, ...")
    types: Texts = Field([], description="COLUMN=numeric, categorical, date or text, in place of a guess.")
    time_limit: float | None = Field(None, gt=0, description="Seconds. What does not fit in them is left out.")
    register_as: str | None = Field(None, description="The winner's name in MLflow's registry.")
    trust: Names = Field([], description="Foreign types that the champion may load.")
