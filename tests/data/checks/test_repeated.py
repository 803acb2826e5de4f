import numpy as np
import pandas as pd

from misclass.data.checks.repeated import find_recognisable

RNG = np.random.default_rng(0)
CUSTOMER = np.repeat(np.arange(300), 6)
AGE = RNG.integers(18, 80, 1800)


def test_text_and_numbers_that_name_a_customer_are_found_with_their_groups():
    table = pd.DataFrame(
        {"income": RNG.normal(size=300)[CUSTOMER], "mail": [f"{n}@x.org" for n in CUSTOMER], "age": AGE}
    )
    found = find_recognisable(table, RNG.integers(2, size=300)[CUSTOMER])
    assert list(found) == ["mail", "income"]
    np.testing.assert_array_equal(found["mail"], CUSTOMER)


def test_a_trend_in_a_number_and_a_few_categories_are_not():
    table = pd.DataFrame({"age": AGE, "band": (AGE // 10).astype(str), "customer": CUSTOMER})
    assert find_recognisable(table, (RNG.random(1800) < (AGE - 18) / 62).astype(int)) == {}
