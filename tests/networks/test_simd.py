import numpy as np

from misclass.compiling import kernel
from misclass.networks.simd import LANES, exp, load, store


@kernel
def exp_in_place(values):
    for offset in range(0, len(values), LANES):
        store(values, offset, exp(load(values, offset)))


def test_exp_equals_numpys_over_its_whole_range():
    values = np.linspace(-80, 80, 100 * LANES, dtype=np.float32)
    expected = np.exp(values, dtype=np.float64)
    exp_in_place(values)
    np.testing.assert_allclose(values, expected, rtol=1e-6)
