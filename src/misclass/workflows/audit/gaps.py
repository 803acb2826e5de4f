"""Finding where one group gets an action markedly more often than another."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri as normal_quantile

from misclass.stats.intervals import Estimate
from misclass.stats.significance import LEVEL
from misclass.workflows.audit.treatment import Group, Treatment

MARKED_RATIO = 1.25  # one group's share is then at most four fifths of the other's


class Gap(NamedTuple):
    """Among the rows of the class `label`, or with None among all, `more` gets an action more often than `less`."""

    label: int | None
    action: int
    more: Group
    less: Group

    @property
    def shares(self) -> tuple[Estimate, Estimate]:
        """Those of both groups under the model."""
        return self._share(self.more.model), self._share(self.less.model)

    @property
    def todays_shares(self) -> tuple[Estimate, Estimate] | None:
        """The same under today's rule, if it is known."""
        more, less = self.more.today, self.less.today
        if not (more and less and more.shares(self.label) and less.shares(self.label)):
            return None
        return self._share(more), self._share(less)

    @property
    def sure_ratio(self) -> float:
        """The ratio of the intervals' facing ends, which luck in a small group does not make large."""
        more, less = self.shares
        return more.low / less.high

    def _share(self, treatment: Treatment) -> Estimate:
        shares = treatment.shares(self.label)
        assert shares is not None
        return shares[self.action]


def find_gaps(groups: list[Group], n_classes: int, n_actions: int) -> list[Gap]:
    """Give the widest marked gap within each class, widest first, and then the widest among all rows.

    A gap is marked if it is large, and beyond chance after Bonferroni's correction for all that were looked at.
    """
    candidates = {
        label: [
            Gap(label, action, more, less)
            for more, less in permutations([group for group in groups if group.model.shares(label)], 2)
            for action in range(n_actions)
        ]
        for label in [*range(n_classes), None]
    }
    # Each pair comes in both orders, and of two actions one mirrors the other.
    n_tests = sum(map(len, candidates.values())) / (4 if n_actions == 2 else 2)
    stretch = normal_quantile(LEVEL / 2 / max(n_tests, 1)) / normal_quantile(LEVEL / 2)

    widest = []
    for gaps in candidates.values():
        if marked := [gap for gap in gaps if _is_marked(*gap.shares, stretch)]:
            widest.append(max(marked, key=lambda gap: gap.sure_ratio))
    return sorted(widest, key=lambda gap: (gap.label is None, -gap.sure_ratio))


def _is_marked(more: Estimate, less: Estimate, stretch: float) -> bool:
    if more.value < MARKED_RATIO * less.value:
        return False
    return bool(more.value - less.value > stretch * np.hypot(more.value - more.low, less.high - less.value))
