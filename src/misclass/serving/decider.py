"""The steps that `predict` and the server share, from typed rows to their decisions and warnings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from misclass.data.checks.unfamiliar import Unfamiliarity
from misclass.decision.choosing import Stakes
from misclass.decision.exploring import Decisions, exploring_generator
from misclass.decision.exploring_cost import ExploringCost
from misclass.decision.limit_use import LimitUse
from misclass.decision.policy import Policy
from misclass.decision.prediction_table import Assessment
from misclass.decision.rules.counts import RuleCounts
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import assess_query, calibration_caveat, decision_table, query_for
from misclass.io.tables import Chunk


class AssessedChunk(NamedTuple):
    """A chunk that waits for its actions."""

    assessment: Assessment
    kept: pd.DataFrame


@dataclass
class Decider:
    """Takes one table through a model, a chunk at a time, and gathers the warnings about all its rows."""

    model: CostClassifier
    policy: Policy
    n_reasons: int
    seed: int | None = None  # of exploring

    def __post_init__(self) -> None:
        self.limit_use = LimitUse(self.policy)
        self.rule_counts = RuleCounts(self.policy.never)
        self.exploring_cost = ExploringCost(self.policy)
        self._rng = exploring_generator(self.seed)
        self._reversals = self.policy.reversals()
        self._unfamiliarity = Unfamiliarity(self.model.encoder_, self.model.unfamiliar_shares_)

    def assess(self, chunk: Chunk) -> AssessedChunk:
        """Work out the rows' probabilities and expected costs."""
        query = query_for(self.model, chunk.typed, self.policy)
        self._unfamiliarity.add(query.x)
        return AssessedChunk(assess_query(self.model, query, self.policy, self._reversals), chunk.kept)

    def decide(self, stakes: Stakes) -> Decisions:
        """Give assessed rows their actions."""
        return self.policy.decide(stakes, self._rng)

    def tabulate(self, chunk: AssessedChunk, decided: Decisions) -> pd.DataFrame:
        """Give the kept columns, and beside them the table of `decide`. A row of totals gets no decision."""
        assessment, kept = chunk
        self.limit_use.add(decided.actions, assessment.frame)
        self.rule_counts.add(assessment.frame)
        self.exploring_cost.add(assessment, decided)
        decisions = decision_table(self.model, assessment, decided, self.policy, self.n_reasons)
        if len(decisions) < len(kept):  # as objects, the answer 1 does not become 1.0 beside a gap
            decisions = decisions.astype({"prediction": object}).reindex(kept.index)
        if kept.columns.empty:
            return decisions
        new_names = {name: f"{name} (input)" for name in decisions.columns}
        return pd.concat([kept.rename(columns=new_names), decisions], axis=1)

    def warnings(self) -> list[str]:
        """Say what may be wrong with the decisions so far."""
        about_rows = [*self._unfamiliarity.warnings(), *self._reversals.warnings(), *self.limit_use.warnings()]
        return [*about_rows, *filter(None, [calibration_caveat(self.model)])]


def split_chunks(chunks: Iterable[Chunk], max_rows: int) -> Iterator[Chunk]:
    """Cut chunks into smaller ones."""
    for chunk in chunks:
        if len(chunk.kept) <= max_rows:
            yield chunk
            continue
        for start in range(0, len(chunk.kept), max_rows):
            kept = chunk.kept.iloc[start : start + max_rows]
            rows = slice(kept.index[0], kept.index[-1])  # the totals among them are not typed
            yield Chunk(chunk.typed.loc[rows], kept, None if chunk.given is None else chunk.given.loc[rows])
