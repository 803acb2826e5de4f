"""Effects that the risk's own boosted trees have found, since they read the action as a feature: an S-learner.

They are fitted anyway. And they notice a segment sooner than the other members, where an effect also moves its risk.
"""

from dataclasses import dataclass

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.learners.uplift.residuals import Member, Residuals


@storable("boosting effects")
@dataclass
class BoostingEffects:
    """Takes each action's mean effect off the trees' log odds.

    Attributes
    ----------
    means : ndarray of shape (n_outputs, n_actions)
        Of the log odds over the training rows.
    """

    means: Array

    def deviations(self, features: Array) -> Array:
        """Give the deviations as `[row, output, contrast]`. The features end with the trees' log odds."""
        centred = features[:, -self.means.size :].reshape(len(features), *self.means.shape) - self.means
        if self.means.shape[1] == 2:
            return np.diff(centred, axis=2)
        return centred - centred.mean(axis=2, keepdims=True)


def fit_boosting(residuals: Residuals) -> Member:
    """Centre the out-of-fold log odds."""
    log_odds = residuals.constant.trees_log_odds
    model = BoostingEffects(np.average(log_odds, 0, residuals.rows.weight))
    return Member(model, model.deviations(log_odds.reshape(len(log_odds), -1)))
