"""scikit-learn's own checks, on every estimator class."""

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from misclass import CostOverSampler, CostSMOTE, CostUnderSampler, MinimumRiskClassifier
from misclass.estimators.registry import METHODS
from tests.helpers import light

NAMES = {method.estimator: name for name, method in METHODS.items() if name != "adac3"}.values()
ESTIMATORS = [light(name) for name in NAMES] + [MinimumRiskClassifier(LogisticRegression(), calibration="sigmoid")]
ESTIMATORS += [sampler(random_state=0) for sampler in (CostOverSampler, CostUnderSampler, CostSMOTE)]


def exceptions(estimator):
    if type(estimator).__name__ in ("ConstantClassifier", "BPClassifier", "ThresholdMovingClassifier"):
        return {}
    reason = "Samples, folds and leaf sizes count rows, so a weight of 2 draws differently from a repeated row."
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(ESTIMATORS, expected_failed_checks=exceptions)
def test_scikit_learns_checks(estimator, check):
    check(estimator)
