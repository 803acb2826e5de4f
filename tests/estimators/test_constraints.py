import pytest

import misclass
from misclass import BPClassifier, CostClassifier, MisclassError, make_classifier
from misclass.estimators.registry import METHODS
from tests.helpers import payments

X, y = payments(40)
ESTIMATORS = {*(method.estimator for method in METHODS.values()), misclass.CostSMOTE, misclass.ScoresClassifier}
OWN_PARAMETERS = sorted(
    (estimator.__name__, name)
    for estimator in ESTIMATORS
    for name in estimator().get_params().keys() - CostClassifier().get_params().keys()
    if name != "positive"  # which is only looked at once the column of scores has been found
)


@pytest.mark.parametrize(("estimator", "parameter"), OWN_PARAMETERS)
def test_a_senseless_value_is_refused_and_named(estimator, parameter):
    model = getattr(misclass, estimator)(**{parameter: "senseless"})
    with pytest.raises(MisclassError, match=f"{parameter}|senseless"):
        model.fit(X, y)


def test_all_mistakes_come_in_one_error():
    with pytest.raises(MisclassError, match=r"hidden_units must be.*did you mean 'relu'.*epochs must be"):
        BPClassifier(hidden_units=[5, 0], activation="rellu", epochs=-1).fit(X, y)


def test_a_subclass_keeps_the_constraints_of_its_base():
    with pytest.raises(MisclassError, match=r"epochs must be.*k_neighbors must be"):
        make_classifier("smote", epochs=0, k_neighbors=0).fit(X, y)
