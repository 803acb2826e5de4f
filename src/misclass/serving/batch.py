"""Deciding on the rows of a file, a chunk at a time, so that its size does not matter."""

from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions, text_of
from misclass.decision.costs.matrix import CostMatrix
from misclass.decision.requirements.feasibility import terms_in_words
from misclass.errors import row_count
from misclass.estimators.query import input_schema
from misclass.explain.reasons import require_reason_count
from misclass.io.formats.source import Layout
from misclass.io.locations import locate_table
from misclass.io.parsing.notation import Notation
from misclass.io.tables import read_column_names, stream_table
from misclass.persistence.storage import load
from misclass.serving.decider import Decider
from misclass.serving.destination import Destination
from misclass.serving.options import PredictOptions
from misclass.serving.stream import decide_chunks
from misclass.tracking.model_addresses import locate_model

if TYPE_CHECKING:
    from misclass.serving.workers import Workers


def predict_file(options: PredictOptions) -> list[str]:
    """Write a decision for each row of a file, as `decide` gives it, and say in sentences what was done."""
    require_reason_count(options.reasons)
    with locate_model(options.model) as folder:
        inputs = [folder, *(Path(name) for name in (options.table, options.costs) if name)]
        destination = Destination.checked(options.out, inputs, partial(_are_of_the_input, options))
        model = load(folder, options.trust)
    costs = CostMatrix.read(options.costs, options.decimal, options.encoding) if options.costs else None
    limits = [] if options.limits == ["none"] else options.limits or None
    policy = model.policy_.adapted(costs, limits, options.base_rates or None).exploring(options.explore)

    notes = [*costs.notes, *(f"Warning: {warning}" for warning in costs.warnings)] if costs else []
    chunks = stream_table(
        locate_table(options.table, options.query),
        input_schema(model, policy),
        options.keep,
        Notation(options.decimal, options.dates),
        notes,
        Layout(options.encoding, options.no_header),
        in_formulas=policy.columns,
        keep_totals=True,
        keep_types=destination.is_parquet,
    )
    decider = Decider(model, policy, options.reasons, options.seed)
    action_counts = np.zeros(len(policy.actions), int)
    with _workers_for(decider, options) as workers, destination.open(options.raw) as writer:
        for _, decisions, table in decide_chunks(chunks, decider, workers):
            # A column has one type, and beside an action such as review the class 1 is text.
            writer.write(table.astype({"prediction": "str"}) if policy.costs.other_actions else table)
            action_counts += np.bincount(decisions.actions, minlength=len(action_counts))

    warnings = [f"Warning: {warning}" for warning in decider.warnings()]
    return [*notes, *writer.notes(), *warnings, *_summarise(decider, action_counts)]


def _are_of_the_input(options: PredictOptions, names: list[str]) -> bool:
    """Tell whether columns are kept by this run, or else are at least in its table."""
    names = [name.removeprefix("'") for name in names]  # as the guard for spreadsheets writes them
    columns, table = options.keep, Path(options.table)
    if NOT_FOUND in positions(names, columns) and (table.is_file() or table.is_dir()):  # a pipe can be read only once
        columns = read_column_names(table, names, Layout(options.encoding, options.no_header))
    return NOT_FOUND not in positions(names, columns)


def _workers_for(decider: Decider, options: PredictOptions) -> AbstractContextManager["Workers | None"]:
    if options.jobs == 1 and not options.cluster:
        return nullcontext()
    from misclass.serving.workers import start_workers

    return start_workers(decider.assessor, options.jobs, options.cluster, options.trust)


def _summarise(decider: Decider, action_counts: Array) -> list[str]:
    policy = decider.policy
    sentences = [*decider.exploring_cost.notes(), *decider.limit_use.notes()]
    if policy.needs_whole_batch:
        sentences.append(f"These rows keep to the limits {', '.join(map(str, policy.limits))}.")
    sentences += decider.rule_counts.notes()
    if policy.requirements:
        sentences.append(f"The model's prices hold {terms_in_words(policy.requirements)} on average.")
    terms = {"a limit": policy.limits, "a rule": policy.never, "a requirement": policy.requirements}
    if causes := [cause for cause, given in terms.items() if given]:
        *others, last = [*causes, "exploring"] if policy.explore else causes
        cause = f"{', '.join(others)} or {last}" if others else last
        sentences.append(f"Where gain is negative, {cause} kept the row from its cheapest action.")
    if policy.limits or policy.costs.other_actions or policy.is_uplift:
        counts = [f"{text_of(action)!r} {count:,}" for action, count in zip(policy.actions, action_counts, strict=True)]
        sentences.append(f"Actions: {', '.join(counts)}.")
    return [*sentences, f"Predicted {row_count(action_counts.sum())}."]
