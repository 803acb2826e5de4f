import numpy as np

from misclass import CostMatrix
from misclass.decision.costs.describe import in_words
from tests.helpers import COSTS


def test_the_dearest_mistake_is_said_back():
    costs, classes = CostMatrix(COSTS), np.array(["legit", "fraud"])
    sentence = in_words(costs, classes, costs.to_array(classes)[0])[0]
    assert sentence == "The dearest mistake is answering 'legit' when the truth is 'fraud': it costs 5."
