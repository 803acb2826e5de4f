"""The steps that `predict` and the server share, from typed rows to their decisions and warnings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from misclass._utils.arrays import Array
from misclass.data.checks.unfamiliar import Unfamiliarity
from misclass.decision.choosing import Stakes
from misclass.decision.costs.reversals import Reversals
from misclass.decision.exploring import Decisions, exploring_generator
from misclass.decision.exploring_cost import ExploringCost
from misclass.decision.limit_use import LimitUse
from misclass.decision.policy import Policy
from misclass.decision.prediction_table import Assessment
from misclass.decision.rules.counts import RuleCounts
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import Outputs, Query, calibration_caveat, decision_table, outputs_of, query_for
from misclass.io.tables import Chunk


class AssessedChunk(NamedTuple):
    """A chunk that waits for its actions. The last two fields are for a decision log."""

    assessment: Assessment
    kept: pd.DataFrame
    given: pd.DataFrame | None = None
    own_actions: Array | None = None


class Findings(NamedTuple):
    """What a model makes of some rows, and what the warnings need to know of them."""

    assessment: Assessment
    x: Array
    reversals: Reversals
    own_actions: Array | None


@dataclass(frozen=True)
class Assessor:
    """The steps that ask the model. They remember nothing, so any process can take them for any chunk."""

    model: CostClassifier
    policy: Policy
    n_reasons: int
    finds_own_actions: bool = False

    def assess(self, typed: pd.DataFrame) -> Findings:
        """Work out the rows' probabilities and expected costs."""
        query, reversals = query_for(self.model, typed, self.policy), self.policy.reversals()
        outputs = outputs_of(self.model, query, self.policy)
        assessment = Assessment.of(query.frame, outputs.probabilities, outputs.scores, self.policy, reversals)
        own_actions = self._choose_by_own_terms(query, outputs) if self.finds_own_actions else None
        return Findings(assessment, query.x, reversals, own_actions)

    def _choose_by_own_terms(self, query: Query, outputs: Outputs) -> Array:
        """Choose by the model's own costs, limits and base rates, without exploring."""
        own = self.model.policy_
        if own.costs is not self.policy.costs or own.base_rates is not self.policy.base_rates:
            outputs = outputs_of(self.model, query, own)  # some methods' outputs depend on these
        return own.choose(outputs.scores, query.frame)

    def tabulate(self, assessment: Assessment, decided: Decisions) -> pd.DataFrame:
        """Give the table of `decide`. Only its reasons ask the model."""
        return decision_table(self.model, assessment, decided, self.policy, self.n_reasons)


@dataclass
class Decider:
    """Takes one table through a model, a chunk at a time, and gathers the warnings about all its rows.

    Each chunk goes through `assess`, `decide` and `tabulate`. A caller that has copies of the `assessor` at work
    elsewhere gives their results to `take_findings` and `take_table` instead, in the order of the rows.
    """

    model: CostClassifier
    policy: Policy
    n_reasons: int
    seed: int | None = None  # of exploring
    finds_own_actions: bool = False  # for a log of decisions under other terms than the model's

    def __post_init__(self) -> None:
        self.assessor = Assessor(self.model, self.policy, self.n_reasons, self.finds_own_actions)
        self.limit_use = LimitUse(self.policy)
        self.rule_counts = RuleCounts(self.policy.never)
        self.exploring_cost = ExploringCost(self.policy)
        self._rng = exploring_generator(self.seed)
        self._reversals = self.policy.reversals()
        self._unfamiliarity = Unfamiliarity(self.model.encoder_, self.model.unfamiliar_shares_)

    def assess(self, chunk: Chunk) -> AssessedChunk:
        """Work out the rows' probabilities and expected costs."""
        return self.take_findings(chunk, self.assessor.assess(chunk.typed))

    def take_findings(self, chunk: Chunk, findings: Findings) -> AssessedChunk:
        """Do the rest of `assess`."""
        self._unfamiliarity.add(findings.x)
        self._reversals.merge(findings.reversals)
        return AssessedChunk(findings.assessment, chunk.kept, chunk.given, findings.own_actions)

    def decide(self, stakes: Stakes) -> Decisions:
        """Give assessed rows their actions."""
        return self.policy.decide(stakes, self._rng)

    def tabulate(self, chunk: AssessedChunk, decided: Decisions) -> pd.DataFrame:
        """Give the kept columns, and beside them the table of `decide`. A row of totals gets no decision."""
        return self.take_table(chunk, decided, self.assessor.tabulate(chunk.assessment, decided))

    def take_table(self, chunk: AssessedChunk, decided: Decisions, decisions: pd.DataFrame) -> pd.DataFrame:
        """Do the rest of `tabulate`."""
        assessment, kept = chunk.assessment, chunk.kept
        self.limit_use.add(decided.actions, assessment.frame)
        self.rule_counts.add(assessment.frame)
        self.exploring_cost.add(assessment, decided)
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
