"""How many rows each hard rule binds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from misclass.decision.rules.enforcement import binding_rules
from misclass.decision.rules.hard_rule import HardRule
from misclass.errors import row_count


@dataclass
class RuleCounts:
    """Adds up, over any number of batches, the rows in which each rule forbids its action."""

    rules: Sequence[HardRule]

    def __post_init__(self) -> None:
        self._counts = np.zeros(len(self.rules), int)

    def add(self, frame: pd.DataFrame) -> None:
        """Count some more rows."""
        self._counts += binding_rules(self.rules, frame).sum(axis=0)

    def notes(self) -> list[str]:
        """Say how many rows each rule binds."""
        counts = zip(self.rules, self._counts.tolist(), strict=True)
        return [f"The rule {rule.text!r} binds {row_count(count)}." for rule, count in counts]
