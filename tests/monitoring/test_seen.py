import numpy as np

from misclass import compare, load
from misclass.monitoring.seen import id_hashes, later_times, new_ids
from tests.helpers import COSTS, ROOT, payments, succeeds, write_problem

X, y = payments(60)


def test_the_saved_model_knows_the_ids_of_its_file_as_written_and_does_not_learn_from_them():
    write_problem(rows=60)
    ids = ["007", "8.0", str(2**62 + 1), *range(100, 157)]
    X.assign(Loan=ids, label=y).to_csv("table.csv", index=False)
    inputs = ["table.csv", "--target", "label", "--costs", "costs.csv", "--id", "loan"]
    succeeds("compare", *inputs, "--methods", "constant", "--repeats", 1, "--jobs", 1, "--no-track", "--out", "out")

    model = load("out")
    assert not new_ids(model, ["007", 8, 2**62 + 1, 100.0]).any()
    assert new_ids(model, ["7", 2**62, 157]).all()
    assert "Loan" not in [column.name for column in model.encoder_.used]
    assert later_times(model, np.arange(3.0)) is None


def test_the_model_knows_only_rows_that_had_weight_and_forgets_them_when_it_is_refitted():
    day = np.arange(60)
    options = {"methods": "constant", "folds": 2, "jobs": 1}
    model = compare(X, y, COSTS, ids=day + 1, time=day, sample_weight=1.0 * (day < 58), **options).model
    assert new_ids(model, [58, 59]).tolist() == [False, True]
    assert later_times(model, np.array([57.0, 58.0])).tolist() == [False, True]
    assert new_ids(model.fit(X, y), [58]) is None


def test_a_released_model_knows_no_ids():
    assert new_ids(load(ROOT / "tests/samples/v1/model"), [1]) is None


def test_the_stored_hash_is_blake2b_of_the_text():
    assert id_hashes([7]).tobytes().hex() == "e75017cace788f82"  # printf 7 | b2sum -l 64
