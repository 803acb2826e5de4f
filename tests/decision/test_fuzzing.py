"""Whatever is typed as a formula, a limit or a cost file, the outcome is a value or a `MisclassError`."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from misclass import CostMatrix, Limit, MisclassError
from misclass.decision.costs.formula import Formula
from tests.fuzzing import fuzz, typed_from

FORMULA_PIECES = [
    *("max(", "min(", "abs(", "log(", "amount", "c0", "`a b`", "[x]", "0", "1", "20", "500", "1.5", "1e999", "9" * 400),
    *"(),;+-*/^%$.=` \n\\'\0#e_²٣\N{EN DASH}",
]
FORMULAS = typed_from(FORMULA_PIECES)
LIMIT_PARTS = typed_from(["3", "200", "5,000", "1.000", "%", "€", "-", "1e400", "9" * 400, " ", "nan", "/", ":", "="])
NAMES = st.sampled_from(
    ["a", "b", "A", "actual", "predicted", "cost", "costs", "version", "note", "1", "1.0", "", "NA"]
)
CELLS = st.sampled_from(["0", "1", "1,5", "1.500", "2%", "-", "", "?", "inf", "1e999", "x"]) | FORMULAS
DOCUMENTS = st.recursive(
    CELLS | NAMES | st.floats() | st.integers() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)
YAML_PIECES = [
    "a: ",
    "b: ",
    "{",
    "}",
    "[",
    "]",
    ", ",
    "\n",
    "  ",
    "- ",
    "? ",
    "&x ",
    "*x ",
    "!!int ",
    "<<: ",
    "---\n",
    "1",
]


def assert_read_or_refused(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with suppress(MisclassError):
        costs = CostMatrix.read(name)
        assert CostMatrix(costs.to_dict()) == costs


@fuzz(200)
@given(FORMULAS)
def test_formulas(text):
    with suppress(MisclassError):
        formula = Formula(text)
        assert formula(dict.fromkeys(formula.columns, np.ones(2))).dtype == float


@fuzz(60)
@given(LIMIT_PARTS, st.just("") | LIMIT_PARTS.map("/{}".format), st.just("") | FORMULAS.map(":{}".format))
def test_limits(most, per, spend):
    with suppress(MisclassError):
        assert Limit.parse(f"review={most}{per}{spend}").capacity(1000) >= 0


@fuzz(200)
@given(
    typed_from([*'=/:,;"`[]%\\ \n<a1', "50K", "3%"]) | st.text(max_size=5),
    st.sampled_from([{"share": 0.3}, {"count": 7, "per": 50}, {"budget": 9, "spend": "`a=1` + [b]"}]),
)
def test_a_limit_on_any_label_reads_back(label, room):
    limit = Limit(label, **room)
    assert Limit.parse(str(limit)) == limit


@fuzz(25)
@given(st.sampled_from(",;\t "), st.lists(NAMES, max_size=2), st.lists(CELLS, min_size=8, max_size=8))
def test_cost_matrices(delimiter, more_names, cells):
    header = ["actual", "a", "b", *more_names]
    rows = [header, ["a", *cells[: len(header) - 1]], ["b", *cells[4 : len(header) + 3]]]
    assert_read_or_refused("c.csv", "\n".join(delimiter.join(row) for row in rows))


@fuzz(25)
@given(st.lists(st.tuples(NAMES, NAMES, CELLS), max_size=4))
def test_cost_lists(entries):
    assert_read_or_refused("c.csv", "actual;predicted;cost\n" + "\n".join(map(";".join, entries)))


@fuzz(40)
@given(st.sampled_from(["c.json", "c.yaml"]), DOCUMENTS, st.booleans())
def test_cost_documents(name, document, as_one_cost):
    costs = {"a": {"b": document}, "b": {"a": 1}} if as_one_cost else document
    assert_read_or_refused(name, json.dumps(costs))


@fuzz(60)
@given(st.sampled_from(["c.csv", "c.json", "c.yaml"]), st.binary(max_size=30) | typed_from(YAML_PIECES))
def test_any_content(name, content):
    assert_read_or_refused(name, content)
