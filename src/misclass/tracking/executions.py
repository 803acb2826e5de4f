"""A run for each execution of a study, a comparison or an evaluation. It keeps the report, and leads to the cells.

These runs have an experiment of their own, since a cell's run is shared by all the executions that need it.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from misclass._utils.passwords import without_passwords
from misclass._utils.quoted_cells import without_cells
from misclass.tracking.flow_run import current_flow_run
from misclass.tracking.lineage import COMMAND_TAG, LONGEST_TAG, describe_edits
from misclass.tracking.links import PLANS_TAG, SAME_UI, escape_markdown, report_link, runs_link, view_link
from misclass.tracking.run_locks import RunLock, abandoned_runs
from misclass.tracking.runs import Run, Tracked, Tracker, milliseconds
from misclass.tracking.store import EXECUTIONS, TrackingError, TrackingStore
from misclass.tracking.views import save_views

if TYPE_CHECKING:
    from mlflow.entities import DatasetInput

KIND_TAG = "misclass.kind"
PLAN_TAG = "misclass.plan"
EXECUTION_TAG = "misclass.execution"  # of a cell's run: the execution that logged it
ERROR_TAG = "misclass.error"
NOTE_TAG = "mlflow.note.content"  # the UI's "Description"
_AWAITS_TAG = "misclass.awaits_report"
_REPORT_LINE = "- [Report of "
_MOST_REPORT_LINES = 10
_IS_LOGGED = "_misclass_is_logged"  # set on an error with which an execution has ended
_ABANDONED = "Its process was killed, or lost MLflow. A later command found it so, and could not tell how long it ran."


class ExecutionRun:
    """The run of one execution. `track_execution` starts and ends it.

    Parameters
    ----------
    kind : str
        What is executed, which is also the name of the cells' experiment.
    subject : str
        What it is executed on, for the run's name.

    Attributes
    ----------
    store : TrackingStore
        Where it all goes.
    name : str
        What the UI calls the run.
    tracked : Tracked
        The ids of the run and of the experiments, and the hash of the plan.
    """

    run_id: str
    _lock: RunLock

    def __init__(self, kind: str, subject: str = "") -> None:
        self.store = TrackingStore()
        self._own = Tracker(self.store, EXECUTIONS)
        self._kind = kind
        self._paused_ms = 0  # the wait between training and report, which does not count as duration
        self.name = " ".join(filter(None, [kind, subject, time.strftime("%Y-%m-%d %H:%M:%S")]))
        self.tracked = Tracked(execution_experiment=self._own.experiment)

    @cached_property
    def cells(self) -> Tracker:
        """The tracker of the cells' experiment."""
        return Tracker(self.store, self._kind, self._own.origin)

    @property
    def report_link(self) -> str:
        """A link to its report, as Markdown for MLflow's UI."""
        return f"[Report of {escape_markdown(self.name)}]({report_link(SAME_UI, self._own.experiment, self.run_id)})"

    def start(self, started: float | None = None) -> None:
        """Create the run. `started` is the `time.time()` at which the work began, if that was earlier."""
        with self.store.session():
            self._end_abandoned()
            self.run_id = self.tracked.execution = self._own.start(self.name, {KIND_TAG: self._kind}, started).run_id
            self._lock = RunLock(self.store, self.run_id)
            self._lock.take()
        # As a run's source, the UI shows only what follows the last slash.
        self.describe({"command": self._own.origin.get(COMMAND_TAG)})
        self._add_flow_run()
        if edits := describe_edits(self._own.origin):
            self.note(edits)

    def _end_abandoned(self) -> None:
        for run in abandoned_runs(self.store, self._own.experiment):
            self._own.update(run.run_id, tags={ERROR_TAG: _ABANDONED})
            self.store.client.set_terminated(run.run_id, "KILLED", run.start_time)

    def take_over(self, plan: str) -> bool:
        """Carry on the latest execution that trained this plan and `awaits_report`. Says whether there was one."""
        search = f"tags.`{PLAN_TAG}` = '{plan}' and tags.`{_AWAITS_TAG}` = 'true'"
        with self.store.session():
            runs = self.store.client.search_runs([self._own.experiment], search, max_results=1)
            if not runs:
                return False
            self.run_id = self.tracked.execution = runs[0].info.run_id
            self._lock = RunLock(self.store, self.run_id)  # never taken, since the run's status stays FINISHED
            self.tracked.plan = plan
            self._paused_ms = milliseconds(time.time()) - runs[0].info.end_time
            self.store.client.delete_tag(self.run_id, _AWAITS_TAG)
        self._add_flow_run()
        return True

    def awaits_report(self) -> None:
        """Say that another process will write the report."""
        self._own.update(self.run_id, tags={_AWAITS_TAG: "true"})

    def describe(self, params: Mapping[str, object], datasets: "Sequence[DatasetInput]" = ()) -> None:
        """Log what was asked for. Settings that were left empty are left out."""
        stated = {name: _as_text(value) for name, value in params.items() if value is not None and value != []}
        self._own.log_values(self.run_id, Run(self.name, stated, {}, [], datasets=list(datasets)))

    def plan(self, plan: str, n_cells: int) -> None:
        """Record the hash of the execution's plan, and link to the table of the plan's cells."""
        self.tracked.plan = plan
        self._own.update(self.run_id, tags={PLAN_TAG: plan})
        save_views(self.store, self.cells.experiment, plan)
        self._add_link(f"Its runs: {n_cells:,}", view_link(SAME_UI, self.cells.experiment, plan))

    def log(
        self, key: str, build: Callable[[], Run], metrics: Mapping[str, float] | None = None, remark: str = ""
    ) -> str:
        """Log a cell of the `plan` as `Tracker.log` does, and `include` its run, whether new or reused."""

        def build_as_member() -> Run:  # a new run gets its tags at once, which saves the calls of `include`
            run = build()
            run.metrics |= metrics or {}
            run.tags |= self._membership_tags({}, remark)
            return run

        return self.cells.log(key, build_as_member, reuse=partial(self.include, metrics=metrics, remark=remark))

    def include(self, run_id: str, metrics: Mapping[str, float] | None = None, remark: str = "") -> None:
        """Let the plan's search find a cell's run, and that run link to the report.

        `metrics` are those that depend on the execution's other cells. They replace an earlier execution's.
        `remark` is plain text to put beside the link.
        """
        with self.store.session():
            earlier_tags = self.store.client.get_run(run_id).data.tags
            self.cells.update(run_id, metrics, self._membership_tags(earlier_tags, remark))

    def _membership_tags(self, earlier_tags: Mapping[str, str], remark: str) -> dict[str, str]:
        report_line = f"- {self.report_link} {escape_markdown(remark)}".rstrip()
        tags = {NOTE_TAG: _add_report_line(earlier_tags.get(NOTE_TAG, ""), report_line)}
        if EXECUTION_TAG not in earlier_tags:
            tags[EXECUTION_TAG] = self.run_id
        plans = earlier_tags.get(PLANS_TAG, "")
        if self.tracked.plan and self.tracked.plan not in plans:
            tags[PLANS_TAG] = f"{plans} {self.tracked.plan}".strip()[-LONGEST_TAG:]
        return tags

    def link(self, title: str, run_id: str) -> None:
        """Link to one run of the cells' experiment."""
        self._add_link(title, runs_link(SAME_UI, self.cells.experiment, run_id))

    def report(
        self, files: dict[str, bytes], metrics: Mapping[str, float], tags: Mapping[str, str] | None = None
    ) -> None:
        """Keep the report's files, which must have a `report.html`, and its main figures."""
        self._own.add_files(self.run_id, files)
        self._own.update(self.run_id, metrics, tags)
        self._add_link("Report", report_link(SAME_UI, self._own.experiment, self.run_id))

    def note(self, text: str) -> None:
        """Add a paragraph of plain text to the run's description."""
        with self.store.session():
            self._set_note(f"{self._note()}\n\n{escape_markdown(text)}")

    def _add_link(self, title: str, url: str) -> None:
        """The links share the description's first line, since the UI folds all but the first few away."""
        with self.store.session():
            links, newline, text = self._note().partition("\n")
            links = " · ".join(filter(None, [links, f"[{escape_markdown(title)}]({url})"]))
            self._set_note(links + newline + text)

    def _note(self) -> str:
        return self.store.client.get_run(self.run_id).data.tags.get(NOTE_TAG, "")

    def _set_note(self, markdown: str) -> None:
        self._own.update(self.run_id, tags={NOTE_TAG: markdown[:LONGEST_TAG]})

    def end(self, error: BaseException | None = None) -> None:
        """Mark the run as finished, as killed by Ctrl-C, or as failed with this error."""
        status = "FINISHED"
        with self.store.session():
            self._lock.abandon()  # in case MLflow fails now
            if isinstance(error, Exception):
                status = "FAILED"
                [message] = without_cells([without_passwords(str(error) or type(error).__name__)])
                self._own.update(self.run_id, tags={ERROR_TAG: message[:LONGEST_TAG]})
                vars(error)[_IS_LOGGED] = True
            elif error is not None:
                status = "KILLED"
            self.store.client.set_terminated(self.run_id, status, milliseconds(time.time()) - self._paused_ms)
            self._lock.remove()

    def _add_flow_run(self) -> None:
        flow_run = current_flow_run()
        if flow_run and flow_run.url:
            self._add_link(f"In Prefect: {flow_run.name}", flow_run.url)


@contextmanager
def track_execution(
    kind: str, subject: str = "", *, started: float | None = None, trained_plan: str | None = None
) -> Iterator[ExecutionRun]:
    """Give the block a run, which lasts as long and ends as it does.

    Parameters
    ----------
    kind, subject : str
        As for `ExecutionRun`.
    started : float, optional
        The `time.time()` at which the work began, if that was before the block.
    trained_plan : str, optional
        Carry on the execution that trained this plan, if it still lacks its report.
    """
    execution = ExecutionRun(kind, subject)
    if started is None:  # the work is still to come, and must not be done in vain
        execution.store.require_logged_models()
    execution.tracked.experiment = execution.cells.experiment
    if trained_plan is None or not execution.take_over(trained_plan):
        execution.start(started)
    try:
        yield execution
    except BaseException as error:
        with suppress(TrackingError):  # the first error says more
            execution.end(error)
        raise
    execution.end()


def log_failure(kind: str, params: Mapping[str, object], error: Exception, started: float) -> None:
    """Give an error a failed execution, unless it has ended one already. It raises nothing if MLflow fails too.

    Parameters
    ----------
    kind : str
        What was executed.
    params : mapping
        What was asked for.
    error : Exception
        What went wrong.
    started : float
        The `time.time()` at which the work began.
    """
    if _IS_LOGGED in vars(error) or isinstance(error, TrackingError):
        return
    with suppress(TrackingError):
        execution = ExecutionRun(kind)
        execution.start(started)
        execution.describe(params)
        execution.end(error)


def _as_text(value: object) -> str:
    return without_passwords(", ".join(map(str, value)) if isinstance(value, list) else str(value))


def _add_report_line(note: str, new_line: str) -> str:
    """Put a report's line first among a description's. If there are too many, the oldest stays and the next go."""
    own_text = [line for line in note.splitlines() if not line.startswith(_REPORT_LINE)]
    reports = [new_line, *(line for line in note.splitlines() if line.startswith(_REPORT_LINE))]
    while len(reports) > 2 and (len(reports) > _MOST_REPORT_LINES or len("\n".join(own_text + reports)) > LONGEST_TAG):
        del reports[-2]
    return "\n".join(own_text + reports)
