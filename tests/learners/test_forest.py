import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from misclass.features.design import Design
from misclass.learners.forest import Forest
from tests.helpers import rows_of, three_classes


@pytest.mark.parametrize("leaf", [1, 5])
def test_an_exported_forest_predicts_like_scikit_learns(leaf):
    rows, new = rows_of(*three_classes()), three_classes(seed=1)[0]
    design = Design.of(rows, True)
    forest = ExtraTreesClassifier(20, min_samples_leaf=leaf, random_state=0).fit(design.matrix(rows.x), rows.y)
    exported = Forest.export(design, forest, 3).probabilities(new)
    np.testing.assert_allclose(exported, forest.predict_proba(design.matrix(new)), atol=1e-6)
