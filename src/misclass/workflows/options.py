"""The options of `compare` and `evaluate`.

Each command has a *section*: what it works on, as `params.yaml` and the Prefect form have it. Its full options add
where the work runs and where the files go.
"""

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidatorFunctionWrapHandler, field_validator, model_validator

from misclass._utils import size_limits
from misclass._utils.options import (
    DECISION,
    BaseRates,
    Column,
    CostFile,
    Count,
    Folder,
    Folds,
    Limits,
    Missing,
    Names,
    OptionalTable,
    Options,
    ReadingOptions,
    RunOptions,
    SavedModel,
    Seed,
    SomeNames,
    SqlQuery,
    Texts,
    Trust,
    Types,
    Usage,
    Volume,
    in_python,
    path_as_text,
)
from misclass._utils.spelling import option
from misclass.data.checks.doubts import KINDS

if TYPE_CHECKING:  # reading the options must not load pandas
    from misclass.io.formats.source import Layout
    from misclass.io.parsing.notation import Notation

_OUTCOMES = "Outcomes that are late or hidden"
_LOGS = "Trials, and logs of past decisions"
_REVIEW = "Rules and review"
_Source = Annotated[str | None, in_python(path_as_text)]
_LogColumn = Annotated[Column, Usage(panel=_LOGS)]
_DecisionColumn = Annotated[Column, Usage(panel=DECISION)]


def _date_as_text(value: object) -> object:
    return str(value) if isinstance(value, date) else value  # YAML reads 2026-01-31 as a date


def _pairs_as_texts(value: object) -> object:
    """Write `{late: bad}`, alone or in a list, as the command line does."""
    if not isinstance(value, Mapping | list):
        return value
    texts = []
    for item in value if isinstance(value, list) else [value]:
        texts += [f"{column}:{label}" for column, label in item.items()] if isinstance(item, Mapping) else [item]
    return texts


class TableOptions(ReadingOptions):
    """A table, and the roles of its columns. No column with a role is learned from."""

    table: OptionalTable = None
    query: SqlQuery = None
    decisions: Annotated[_Source, Usage("ADDRESS", "str or path", _LOGS)] = Field(
        None, description="In place of the table: the log of predict or serve, which is joined to the outcomes by id."
    )
    outcomes: Annotated[_Source, Usage("DATA", "DataFrame or path", _LOGS)] = Field(
        None, description="The table of the outcomes that came after those decisions. A query is for this table."
    )
    since: Annotated[str | None, BeforeValidator(_date_as_text), Usage("WHEN", "str or date", _LOGS)] = Field(
        None, description="Take only the log's decisions from a date on, or those of the last 3mo (d, w, mo or y)."
    )
    target: Column = Field(None, description="The outcomes, empty where one is not known.")
    id: Column = Field(None, description="Names each row across exports, so that new rows can be told from old.")
    group: Column = Field(
        None, description="Rows with one value, such as one customer's, stay in one fold and are one piece of evidence."
    )
    time: Column = Field(None, description="Dates or numbers that put the rows in order of time.")
    weight: _DecisionColumn = Field(None, description="How much each row counts.")
    baseline: _DecisionColumn = Field(None, description="Today's action for each row, which is the rule to beat.")
    taken: _LogColumn = Field(None, description="The action that was taken on each row.")
    propensity: _LogColumn = Field(
        None, description="The chance with which each row got the action that was taken. By default it is estimated."
    )
    base_rates: BaseRates = Field([], description="The classes' true shares if the table was sampled: bad=0.9%.")
    unknown: Annotated[Names, Usage(panel=_OUTCOMES)] = Field(
        [], description="Labels that mean not known yet: Current,Open."
    )
    matures: Annotated[str | None, Usage("TIME", panel=_OUTCOMES)] = Field(
        None, description="How long an outcome takes, such as 12mo (d, w, mo or y). Younger rows are left out."
    )
    as_of: Annotated[str | None, BeforeValidator(_date_as_text), Usage("DATE", "str or date", _OUTCOMES)] = Field(
        None, description="When the outcomes were exported; by default the latest time in the table."
    )
    audit: Annotated[Names, Usage(panel=_REVIEW)] = Field(
        [], description="Columns for whose groups the actions and costs are reported, as in sex,age."
    )
    trust: Trust = Field([])

    @model_validator(mode="after")
    def _require_one_source(self) -> Self:
        decisions, outcomes = option("decisions"), option("outcomes")
        if self.decisions is None and self.outcomes is not None:
            raise ValueError(f"{outcomes} needs {decisions}, the log to join them to")
        if self.decisions is None and self.since is not None:
            raise ValueError(f"{option('since')} needs {decisions}, the log that it shortens")
        if self.decisions is None and self.table is None:
            raise ValueError(f"the table is missing. Give it, or else {decisions} and {outcomes}")
        if self.decisions is not None and self.table is not None:
            raise ValueError(
                f"{decisions} takes the place of the table. If that has the outcomes, give it as {outcomes}"
            )
        if self.outcomes is not None and not (isinstance(self.id, str) and isinstance(self.target, str)):
            raise ValueError(f"{outcomes} needs {option('id')} and {option('target')}, the names of two of its columns")
        return self

    @property
    def notation(self) -> "Notation":
        """What the user has said of numbers and dates."""
        from misclass.io.parsing.notation import Notation

        return Notation(self.decimal, self.dates)

    @property
    def layout(self) -> "Layout":
        """What the user has said of the file."""
        from misclass.io.formats.source import Layout

        return Layout(self.encoding, self.no_header)

    @property
    def rows_in_words(self) -> str:
        """The table, or else the log, as the user named it."""
        return str(self.table or self.decisions)

    def as_text(self, section: type[Options]) -> dict[str, str]:
        """Write out the options as a run's parameters. A joined log is named by its two parts alone."""
        texts = super().as_text(section)
        return {name: text for name, text in texts.items() if name != "table" or self.decisions is None}


class CompareSection(TableOptions):
    """A comparison of methods on a table."""

    target: Column = Field(description="The outcomes, empty where one is not known.")
    costs: CostFile = Field(description="The cost file: actual classes in rows, actions in columns.")
    time: Column = Field(
        None, description="Dates or numbers. Each model trains on earlier rows and is tested on later."
    )
    drop: Names = Field([], description="Columns not to learn from. Cost formulas can still use them.")
    types: Types = Field([])
    missing: Missing = Field([])
    methods: Annotated[SomeNames, Usage(python_type="str, list of str or dict")] = Field(
        None,
        description="Names from `misclass methods`, module:Name for your own, or all. By default those that suit the "
        "table. constant always runs, and without uplift so does cost-blind.",
    )
    folds: Folds | None = Field(None, description="Folds of the cross-validation; by default 5.")
    repeats: Count | None = Field(
        None,
        description="Its repeats. By default 2 for up to 2,000 rows, unless auto leads the default methods; else 1.",
    )
    max_rows: int | None = Field(
        None,
        ge=1_000,
        le=size_limits.ROWS,
        description="A longer table is sampled, with its rare classes kept whole, and weighted to stand for all rows. "
        f"By default {size_limits.SAMPLE_ROWS:,}, or fewer if it is wide.",
    )
    effort: Literal["low", "normal"] = Field("normal", description="How hard auto, min-risk-* and uplift try.")
    time_limit: Annotated[float | None, Usage("SECONDS")] = Field(
        None, gt=0, description="Seconds for all of it. The most useful work is done first, on fewer rows if need be."
    )
    limits: Limits = Field(
        [],
        description="The room for an action: review=3%, review=200/5000, or a budget, "
        "'offer=10000/5000:25 + 0.1 * value'.",
    )
    never: Annotated[Texts, Usage("RULE", "str or list of str", _REVIEW)] = Field(
        [], description="A hard rule, as in 'approve if age < 18'."
    )
    require: Annotated[Texts, Usage("FLOOR", "str or list of str", _REVIEW)] = Field(
        [], description="As in 'share(approve)>=90%', 'recall(bad:decline)>=80%' or 'precision(good:approve)>=98%'."
    )
    monotone: Annotated[Texts, BeforeValidator(_pairs_as_texts), Usage("COLUMN:CLASS", "dict", _REVIEW)] = Field(
        [], description="More of the column never makes the class less likely, as in late:bad."
    )
    uplift: Annotated[bool, Usage(panel=_LOGS)] = Field(
        False, description="The action that was taken changes the outcome. Learn whom to act on."
    )
    accept: Annotated[Texts, Usage("KIND[:COLUMN]", "str or list of str", DECISION)] = Field(
        [], description=f"Settle a doubt on your own word, as in leak:fee. The kinds: {', '.join(KINDS)}."
    )
    scores: Annotated[str | None, in_python(), Usage("COLUMN:CLASS", "str or tuple", DECISION)] = Field(
        None, description="An existing model's scores and the class that they are for, as in risk:fraud."
    )
    volume: Annotated[Volume, Usage(panel=DECISION)] = Field(None, description="Rows a year, for the saving a year.")
    currency: Annotated[str | None, Usage("UNIT", panel=DECISION)] = Field(
        None, max_length=20, description="The unit of the costs, such as EUR."
    )
    register_as: Annotated[str | None, Usage("NAME")] = Field(
        None, description="Put the winner in MLflow's registry under this name, where it challenges the champion."
    )

    @field_validator("effort", mode="before")
    @classmethod
    def _read_stored_effort(cls, effort: Any) -> Any:
        """Settings of earlier releases may say high, which took longer than normal for the same cost."""
        return "normal" if effort == "high" else effort

    @field_validator("methods", mode="wrap")
    @classmethod
    def _keep_estimators(cls, methods: Any, as_names: ValidatorFunctionWrapHandler) -> Any:
        return methods if isinstance(methods, Mapping) else as_names(methods)


class CompareOptions(RunOptions, CompareSection):
    """All the options of `compare`."""

    costs: CostFile = Field(None, description=CompareSection.model_fields["costs"].description)
    out: Folder = Field(None, description="The folder for the report and the model. The same call resumes in it.")
    seed: Seed = 0


class EvaluateSection(TableOptions):
    """An evaluation of a model on rows that came after its training."""

    model: SavedModel
    costs: CostFile = Field(None, description="Decide and reckon by these costs in place of the model's own.")
    time: Column = Field(None, description="Dates or numbers, by which the cost is given for each period.")
    taken: _LogColumn = Field(None, description="The action that was taken on each row, which is what was paid for.")


class EvaluateOptions(EvaluateSection):
    """All the options of `evaluate`."""

    out: Folder = Field(None, description="The folder for report.html and summary.json.")
    track_as: Annotated[str | None, Usage("NAME")] = Field(
        None, description="Add the figures, as one more step, to the MLflow run of this name."
    )


class MonitorSection(EvaluateSection):
    """The section `evaluate` of `params.yaml`."""

    schedule: str | None = Field(None, description="When the deployment runs, as a cron line in UTC.")
    retrain: bool = Field(False, description="Start the comparison when the verdict is retrain.")
