import io

import numpy as np
import pandas as pd
import pytest

from misclass.io import totals
from misclass.io.formats import chunks
from misclass.io.totals import TotalFinder
from tests.io.examples import notes_on, read

HEADER = "shop,town,amount,rate,label\n"
NORTH = "p,Bonn,10.5,3,a\nq,Bonn,20,4,b\nr,Kiel,30,5,a\n"
SOUTH = "s,Ulm,5,6,b\nt,Ulm,7,7,a\n"
AMOUNTS = [10.5, 20, 30, 5, 7]


@pytest.fixture(autouse=True, params=[1, 1000], ids=["row by row", "in one chunk"])
def chunk_cells(request, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", request.param)


@pytest.mark.parametrize(
    "total",
    [
        "Total,,72.5,,",
        "Grand Total:,all,72.5,25,all",
        ",SUM,72.5,5,",
        "Total,,99,,",  # of rows that a filter hid
        "合计,,72.5,,",
        ",,72.5,25,",
        "Yhteensä,,72.5,,",
        "Total,,72.5,,\nAverage,,14.5,5,",
    ],
)
def test_a_last_row_of_totals_is_left_out_with_a_note(total):
    table = read(HEADER + NORTH + SOUTH + total)
    assert table.frame.amount.tolist() == AMOUNTS
    assert "Rows of totals are left out" in " ".join(table.notes)


def test_subtotals_are_left_out_too():
    content = f"{HEADER}{NORTH}North Total,x,60.5,12,x\n{SOUTH}South,Subtotal,12,,\nTotal,x,72.5,25,x\n"
    assert read(content).frame.amount.tolist() == AMOUNTS


def test_the_sums_may_have_a_currency_and_decimal_commas():
    assert read("shop;amount;label\np;1.000 €;a\nq;0,5 €;b\nSumme;1.000,5 €;-\n").frame.amount.tolist() == [1000, 0.5]


def test_a_sheet_has_totals_too():
    pd.read_csv(io.StringIO(HEADER + NORTH + SOUTH + "Total,,72.5,,")).to_excel(buffer := io.BytesIO(), index=False)
    assert read(buffer.getvalue()).frame.amount.tolist() == AMOUNTS


@pytest.mark.parametrize("row", ["Total,Paris,40,3,a", "Total,,40,3,a", "u,Total loss,40,,", "Average,Ulm,14.5,5,a"])
def test_a_word_alone_does_not_make_a_total(row):
    assert len(read(HEADER + NORTH + SOUTH + row).frame) == 6


def test_a_last_row_that_is_called_a_total_but_is_kept_is_pointed_to():
    assert "The last row has 'Total' but does not add up" in notes_on(HEADER + NORTH + "Total,Paris,40,3,a")


def test_random_counts_with_gaps_have_no_totals():
    rng = np.random.default_rng(0)
    for _ in range(100):
        table = pd.DataFrame(rng.poisson(rng.uniform(0.1, 3), (60, 3))).mask(rng.random((60, 3)) < 0.05)
        table["shop"] = rng.choice(["Total", "Shell", "All"], 60)
        assert not TotalFinder().find(table).any()


@pytest.mark.parametrize(
    "content",
    [
        "age,repair,days,label\n9,500,3,Minor\n4,700,8,Major\n12,200,2,Minor\n7,,,Total\n3,,,Total\n15,,,Total",
        "label,amount,age,score\nShell,50,30,0.1\nTotal,50,,2.5",
        "label,age,score\nGood,20,1.5\nAverage,30,2.5\nPoor,40,0.5\nAverage,30,",
    ],
    ids=["a class", "a company", "a rating"],
)
def test_a_value_that_is_spelled_like_a_total_keeps_its_rows(content):
    assert len(read(content).frame) == content.count("\n")


def test_a_small_subtotal_does_not_hide_the_later_ones():
    rows = "p,Bonn,3\nq,Bonn,4\nNorth Total,,7\nr,Ulm,20\ns,Ulm,30\nSouth Total,,50\nGrand Total,,57"
    assert read("shop,label,amount\n" + rows).frame.amount.tolist() == [3, 4, 20, 30]


def test_a_total_above_the_data_is_pointed_to():
    assert "The first row has 'Total'" in notes_on(HEADER + "Total,,60.5,12,\n" + NORTH)


@pytest.mark.parametrize(
    ("rows", "n_kept"),
    [
        *[("Total,,72.5,25,", 5), ("Total (5 shops),all,72.5,25,x", 5), (",,72.5,25,", 5)],
        *[("Total,Paris,40,3,a\nTotal,,40,3,a", 7), ("All,,1,,", 6), ("Lump sum,,9,3,\nLump sum,,8,2,", 7)],
    ],
)
def test_far_down_a_long_file_a_total_is_told_by_its_size(rows, n_kept, monkeypatch):
    monkeypatch.setattr(totals, "_ROWS_SUMMED", 4)
    assert len(read(HEADER + NORTH + SOUTH + rows).frame) == n_kept
