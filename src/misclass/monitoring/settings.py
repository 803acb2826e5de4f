"""The settings of `evaluate`, as the command, `params.yaml` and the Prefect form give them."""

from typing import Literal

from pydantic import Field

from misclass.settings import Names, Settings, Texts


class TableEvaluation(Settings):
    """An evaluation on files."""

    model: str = Field(description="A saved model's folder, or an address like models:/NAME@champion.")
    table: str = Field(description="The rows since training, in any file that predict reads.")
    target: str | None = Field(None, description="The column of outcomes, empty where one is not known yet.")
    costs: str | None = Field(None, description="A cost file, in place of the model's own costs.")
    time: str | None = Field(None, description="The column of dates or numbers by which to show the cost.")
    group: str | None = Field(None, description="Rows that share this column's value are one piece of evidence.")
    id: str | None = Field(None, description="The column that names each row, to leave out the training rows.")
    weight: str | None = Field(None, description="The column of row weights.")
    base_rates: Texts = Field([], description="The classes' true shares if this table was sampled, such as bad=0.9%.")
    baseline: str | None = Field(None, description="The column of today's decisions, to be beaten.")
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    encoding: str | None = Field(None, description="Such as windows-1250. By default it is detected.")
    no_header: bool = Field(False, description="The first row is data. The columns are named 1, 2, ...")
    trust: Names = Field([], description="Foreign types that the model may load.")


class ScheduledEvaluation(TableEvaluation):
    """The section `evaluate` of `params.yaml`."""

    schedule: str | None = Field(None, description="When the deployment runs, as a cron line in UTC.")
    retrain: bool = Field(False, description="Start the comparison when the verdict is retrain.")
