"""Deciding on the rows of a file, a chunk at a time, so that its size does not matter."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions, text_of
from misclass.decision.choosing import Stakes
from misclass.decision.costs.matrix import CostMatrix
from misclass.decision.exploring import Decisions
from misclass.decision.requirements.feasibility import terms_in_words
from misclass.errors import row_count
from misclass.estimators.query import input_schema
from misclass.explain.reasons import require_reason_count
from misclass.io.backlog import Backlog
from misclass.io.formats.source import Layout
from misclass.io.locations import locate_table
from misclass.io.parsing.notation import Notation
from misclass.io.tables import read_column_names, stream_table
from misclass.persistence.storage import load
from misclass.serving.decider import AssessedChunk, Decider, split_chunks
from misclass.serving.destination import Destination
from misclass.serving.options import PredictOptions
from misclass.tracking.model_addresses import locate_model

_FIGURES_AT_ONCE = 1_000_000  # of the output, which has some for every class and action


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
    n_classes, n_actions = len(policy.classes), len(policy.actions)
    max_rows = _FIGURES_AT_ONCE // (n_classes + n_actions + policy.is_uplift * n_classes * n_actions)
    assessed = map(decider.assess, split_chunks(chunks, max_rows))
    settle = _settle_together if policy.needs_whole_batch else _settle_each

    action_counts = np.zeros(len(policy.actions), int)
    with destination.open(options.raw) as writer:
        for chunk, decisions in settle(assessed, decider):
            table = decider.tabulate(chunk, decisions)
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


def _settle_each(chunks: Iterable[AssessedChunk], decider: Decider) -> Iterator[tuple[AssessedChunk, Decisions]]:
    for chunk in chunks:
        yield chunk, decider.decide(chunk.assessment.stakes)


def _settle_together(chunks: Iterable[AssessedChunk], decider: Decider) -> Iterator[tuple[AssessedChunk, Decisions]]:
    """Settle all rows at once. Only their stakes stay in memory; the rest waits on disk."""
    with Backlog[AssessedChunk]() as backlog:
        stakes = []
        for chunk in chunks:
            backlog.add(chunk)
            stakes.append(chunk.assessment.stakes)
        decisions = decider.decide(Stakes.concatenate(stakes))

        bounds = pairwise(np.cumsum([0, *(len(of_chunk.losses) for of_chunk in stakes)]))
        yield from zip(backlog.drain(), (decisions.take(slice(*ends)) for ends in bounds), strict=True)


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
