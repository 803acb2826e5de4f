import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError
from misclass._utils import size_limits
from misclass._utils.seeds import generator
from misclass.data.sampling import Reservoir, Strata, look_past_the_limit, sample_size


def labels_of(shuffled=True, **sizes):
    labels = np.repeat(list(sizes), list(sizes.values()))
    return pd.Series(np.random.default_rng(0).permutation(labels) if shuffled else labels, dtype="str")


def draw(labels, size, chunk_rows=10**9, seed=0, is_by_class=True):
    strata, reservoir = Strata(["good", "bad"], ["Open"]), Reservoir(size, seed, is_by_class)
    for start in range(0, len(labels), chunk_rows):
        chunk = labels.iloc[start : start + chunk_rows]
        reservoir.add(chunk.to_frame("y"), strata.of(chunk))
    rows, sample = reservoir.draw(strata)
    return rows.assign(weight=sample.weight), sample


def drawn_by_the_definition(labels, size):
    """The smallest keys of all fill half the room, and the classes then take turns."""
    table = pd.DataFrame({"y": labels, "key": generator(0, "sample of the table").random(len(labels))})
    chosen = set(table.nsmallest(size // 2, "key").index)
    table["turn"] = table.groupby("y").key.rank()
    for row in table.sort_values(["turn", "key"]).index:
        if len(chosen) < size:
            chosen.add(row)
    return sorted(chosen)


@pytest.mark.parametrize("shuffled", [True, False])
@pytest.mark.parametrize("chunk_rows", [61, 700, 10**9])
def test_the_sample_does_not_depend_on_where_the_chunks_end(chunk_rows, shuffled):
    labels = labels_of(shuffled, odd=300, good=4000, fair=900, bad=20)
    assert draw(labels, 200, chunk_rows)[0].index.tolist() == drawn_by_the_definition(labels, 200)


def test_rare_classes_are_whole_and_the_weights_add_up_to_each_class():
    rows, sample = draw(labels_of(good=9000, fair=2000, bad=40), 500, 1000)
    assert len(rows) == 500
    assert sample.classes["bad"] == (40, 40)
    assert rows.groupby("y").weight.sum().to_dict() == pytest.approx({"good": 9000, "fair": 2000, "bad": 40})


def test_many_small_classes_leave_the_commonest_half_its_share():
    rows, _ = draw(labels_of(good=16_000, **{f"c{number}": 40 for number in range(100)}), 1000)
    assert rows.y.nunique() == 101
    assert (rows.y == "good").sum() == pytest.approx(0.8 * 500, rel=0.1)


def test_another_seed_draws_other_rows():
    labels = labels_of(good=5000, bad=10)
    assert len(draw(labels, 100)[0].index.intersection(draw(labels, 100, seed=1)[0].index)) < 20


def test_all_rows_without_an_outcome_are_one_stratum_and_a_rare_spelling_is_never_lost():
    _, sample = draw(labels_of(good=3000, bad=5, Bad=1, open=400, NA=300, **{" good ": 100, "": 200}), 100)
    assert {label: stratum.table_rows for label, stratum in sample.classes.items()} == {
        "good": 3100,
        "bad": 5,
        "Bad": 1,
    }
    assert (sample.without_outcome.table_rows, sample.classes["Bad"].rows) == (900, 1)


def test_without_classes_all_rows_have_the_same_chance():
    rows, _ = draw(labels_of(good=9000, bad=1000), 1000, 300, is_by_class=False)
    assert set(rows.weight) == {10}
    assert 70 < (rows.y == "bad").sum() < 130


def test_too_many_classes_are_refused_in_the_first_chunk():
    with pytest.raises(MisclassError, match="Is this the right target column"):
        Strata((), ()).of(pd.Series(range(1000)))


def test_a_wide_table_gets_fewer_rows_unless_the_user_says_how_many():
    assert [sample_size(None, 100), sample_size(None, 1000), sample_size(70_000, 1000)] == [500_000, 50_000, 70_000]


@pytest.mark.parametrize(("max_rows", "is_too_long"), [(9, True), (10, False)])
def test_looking_ahead_loses_no_row(max_rows, is_too_long):
    chunks, answer = look_past_the_limit((pd.DataFrame({"x": [n, n + 1]}) for n in range(0, 10, 2)), max_rows)
    assert (pd.concat(chunks).x.tolist(), answer) == (list(range(10)), is_too_long)


@pytest.mark.parametrize("limit", ["BYTES", "CELLS"])
def test_a_sample_that_is_too_large_to_hold_is_refused(limit, monkeypatch):
    monkeypatch.setattr(size_limits, limit, 100)
    with pytest.raises(MisclassError, match=f"Too many {limit.lower()}.*max.rows"):
        look_past_the_limit([pd.DataFrame({"x": range(500)})], 200)
