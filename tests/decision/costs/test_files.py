from pathlib import Path

import pandas as pd
import pytest
import xlwt

from misclass import CostMatrix, MisclassError
from tests.helpers import nested_aliases
from tests.io.writers import WRITERS

FORMS = {
    "matrix.csv": "actual,legit,fraud\nlegit,0,1.5\nfraud,1200,0\n",
    "other order.csv": "actual,fraud,legit\nlegit,1.5,\nfraud,,1200\n",
    "names last.csv": "fraud,legit,actual\n1.5,0,legit\n0,1200,fraud\n",
    "footnote.csv": "actual,legit,fraud\nlegit,0,1.5\nfraud,1200,0\n\nSource: finance\n",
    "no corner.csv": ",legit,fraud\nlegit,-,1.5\nfraud,1200,-\n",
    "turned.csv": "predicted,legit,fraud\nlegit,0,1200\nfraud,1.5,0\n",
    "list.csv": "Cost,Predicted,Actual\n1.5,fraud,legit\n1200,legit,fraud\n",
    "german.csv": "Kosten 2024\r\n\r\nactual;Legit;FRAUD\r\n legit ;0;1,50 €\r\nFraud;1.200,00 €;0\r\n",
    "dollars.tsv": "actual\tlegit\tfraud\nlegit\t$0\t$1.50\nfraud\t$1,200\t$0\n",
    "nested.yaml": "legit: {fraud: 15e-1}\nfraud:\n  legit: 1200\n",
    "versioned.yml": "version: 1\ncosts:\n- {actual: legit, predicted: fraud, cost: 1.5}\n"
    "- {actual: fraud, predicted: legit, cost: 1200}\n",
    "nested.json": '{"legit": {"fraud": 1.5, "legit": null}, "fraud": {"legit": 1200}}',
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_form_gives_the_same_costs(name, encoding):
    Path(name).write_bytes(FORMS[name].encode(encoding))
    assert CostMatrix.read(name).to_array(["legit", "fraud"]).tolist() == [[[0, 1.5], [1200, 0]]]


def test_a_workbook_with_a_formula_on_a_column():
    pd.DataFrame({"actual": [0, 1], 0: [0, "0.75 * amount"], 1: [10, 10]}).to_excel("c.xlsx", index=False, startrow=2)
    assert CostMatrix.read("c.xlsx").to_dict() == {"0": {"0": 0, "1": 10}, "1": {"0": "0.75 * amount", "1": 10}}


@pytest.mark.parametrize(
    "content",
    [
        'actual,go,stop\na, $-   , $120.00 \nb," $2,500.00 ", $-   \n',
        "actual;go;stop\na; -   € ; 120,00 € \nb; 2.500,00 € ; -   € \n",
        'actual,go,stop\na, -   , 120.00 \nb," 2,500.00 ", -   \n',
        "actual,go,stop\na,0 €,EUR 120\nb,2.5k euros,0\n",
    ],
)
def test_accounting_zeros_and_the_spellings_of_one_currency(content):
    Path("c.csv").write_text(content)
    assert CostMatrix.read("c.csv").to_array(["a", "b"]).tolist() == [[[0, 120], [2500, 0]]]


def test_yaml_keeps_yes_and_no_as_names():
    Path("c.yaml").write_text("yes: {no: 2}\nno: {yes: 1}\n")
    assert CostMatrix.read("c.yaml").classes == ["yes", "no"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "actual,a,b\na,0,\nb,1,0\n", "answering 'b' when it is 'a' has no cost"),
        ("c.csv", "actual,predicted,cost\na,b,1\na,b,2\nb,a,1\n", "two costs"),
        ("c.csv", "0,1\n5,0\n", "Write a matrix"),
        ("c.csv", "actual;a;b\na;0;1.500\nb;1;0\n", "decimal"),
        ("c.csv", "predicted/actual,a,b\na,0,1\nb,5,0\n", "leaves open what the rows are"),
        ("c.csv", "actual,a,b\na,0,$1\nb,5 €,0\n", "several currencies: 'USD', 'EUR'"),
        ("c.csv", "actual,a,b\na,0,1 CHF\nb,£5 + 0.1 * x,0\n", "several currencies: 'CHF', 'GBP'"),
        ("c.csv", "", "empty"),
        ("c.yaml", "a: {b: 1}\na: {b: 2}\n", "twice"),
        ("c.yaml", "a: [", "not valid YAML"),
        ("c.yaml", "version: 2\ncosts: {}", "Upgrade"),
        ("c.json", "[[0, 1], [5, 0]]", "Write the costs as"),
    ],
)
def test_a_bad_file_gets_its_name_and_the_cause(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(MisclassError, match=f"{name}.*{message}"):
        CostMatrix.read(name)


@pytest.mark.parametrize(
    ("formula", "other", "expected"),
    [("max(10, amount*0,5)", "1,5", 3500), ("1.000 + 0,5*amount", "2", 4500), ('"min(amount; 1.500)"', "1,5", 1500)],
)
def test_formulas_have_the_decimal_mark_of_their_file(formula, other, expected):
    Path("c.csv").write_text(f"actual;a;b\na;0;{formula}\nb;{other};0\n")
    assert CostMatrix.read("c.csv").to_array(["a", "b"], pd.DataFrame({"amount": [7000]}))[0, 0, 1] == expected


@pytest.mark.parametrize("content", ["actual;a;b\na;0;1.000*x\nb;1;0\n", 'actual,a,b\na,0,"min(x, 1,500)"\nb,1,0\n'])
def test_an_ambiguous_number_in_a_formula_is_refused(content):
    Path("c.csv").write_text(content)
    with pytest.raises(MisclassError, match=r"ambiguous|Write 1500"):
        CostMatrix.read("c.csv")


def test_a_class_may_change_its_letter_case_from_line_to_line():
    Path("c.csv").write_text("actual,predicted,cost\nFraud,legit,5\nfraud,fraud,2\nlegit,fraud,1\n")
    assert CostMatrix.read("c.csv").to_array(["legit", "fraud"]).tolist() == [[[0, 1], [5, 2]]]


def test_classes_may_differ_only_in_their_letter_case():
    Path("c.csv").write_text("actual,a,A\na,0,1\nA,5,0\n")
    assert CostMatrix.read("c.csv").to_array(["a", "A"]).tolist() == [[[0, 1], [5, 0]]]


def test_a_list_may_call_its_answers_actions_and_a_transposed_matrix_is_told_so():
    Path("list.csv").write_text("actual,action,cost\na,go,0\na,stop,1\nb,go,5\nb,stop,0\n")
    assert CostMatrix.read("list.csv").to_array(["a", "b"]).tolist() == [[[0, 1], [5, 0]]]
    Path("turned.csv").write_text("action,a,b\ngo,0,5\nstop,1,0\n")
    with pytest.raises(MisclassError, match="swap the rows and the columns"):
        CostMatrix.read("turned.csv").to_array(["a", "b"])


@pytest.mark.parametrize(
    "content",
    [
        'actual,a,b\na,0,"max(0,100-amount)"\nb,1.5,0\n',
        "actual;a;b\na;0;max(0,100-amount)\nb;1.5;0\n",
        "actual;a;b\na;0;max(0,100-amount)\nb;1,5;0\n",
    ],
)
def test_the_comma_between_two_arguments_is_no_decimal_comma(content):
    Path("c.csv").write_text(content)
    table = CostMatrix.read("c.csv").to_array(["a", "b"], pd.DataFrame({"amount": [30]}))
    assert table.tolist() == [[[0, 70], [1.5, 0]]]


@pytest.mark.parametrize("name", ["c.json", "c.xlsx", "with a formula.xlsx"])
def test_a_stored_number_is_not_read_by_the_decimal_mark_of_the_table(name):
    other = "2 * x" if "formula" in name else 0
    Path("c.json").write_text('{"a": {"b": 1.125}, "b": {"a": 5}}')
    if name.endswith("xlsx"):
        pd.DataFrame({"actual": ["a", "b"], "a": [0, 5], "b": [1.125, other]}).to_excel(name, index=False)
    assert CostMatrix.read(name, decimal=",")["a"]["b"] == 1.125


@pytest.mark.parametrize(
    ("heading", "remarks", "said_in"),
    [
        ("Notes", ["rare", "follow-up"], "notes"),
        ("comment", ["", ""], "notes"),
        ("source", ["2024 budget", "5"], "notes"),
        ("", ["a lost sale", ""], "notes"),
        ("background", ["a lost sale", "the loan is gone"], "warnings"),
        ("background", ["", "dear"], "warnings"),
    ],
)
def test_a_column_of_remarks_is_skipped_with_a_word(heading, remarks, said_in):
    Path("c.csv").write_text("actual,a,b,{}\na,0,1,{}\nb,5,0,{}\n".format(heading, *remarks))
    costs = CostMatrix.read("c.csv")
    assert costs.to_dict() == {"a": {"a": 0, "b": 1}, "b": {"a": 5, "b": 0}}
    assert "remarks" in " ".join(getattr(costs, said_in)).lower()


@pytest.mark.parametrize(("heading", "cells"), [("review", ["fee", "fee"]), ("comment", ["2", "0.1 * amount"])])
def test_a_column_of_costs_is_an_action_whatever_its_name(heading, cells):
    Path("c.csv").write_text("actual,a,b,{}\na,0,1,{}\nb,5,0,{}\n".format(heading, *cells))
    assert CostMatrix.read("c.csv").actions == ["a", "b", heading]


@pytest.mark.parametrize("cells", [["8 apples", "8 apples"], ["", ""], ["fee", "the fee"]])
def test_an_action_with_faulty_costs_is_not_taken_for_remarks(cells):
    Path("c.csv").write_text("actual,a,b,review\na,0,1,{}\nb,5,0,{}\n".format(*cells))
    with pytest.raises(MisclassError, match=r"Cannot read the cost|has no cost"):
        CostMatrix.read("c.csv")


@pytest.mark.parametrize(("other", "warning_count"), [("10", 1), ("10%", 0)])
def test_a_percentage_among_sums_of_money_gets_a_warning(other, warning_count):
    Path("c.csv").write_text(f"actual,a,b\na,0,2%\nb,{other},0\n")
    assert len(CostMatrix.read("c.csv").warnings) == warning_count


@pytest.mark.parametrize("name", ["c.csv", "c.yaml"])
@pytest.mark.parametrize("saved_as", ["cp1250", "utf-8", "utf-16"])
def test_the_tables_encoding_holds_for_a_cost_file_unless_that_is_unicode(name, saved_as):
    content = "actual,zły,ok\nzły,0,5\nok,1,0\n" if name == "c.csv" else "zły: {ok: 5}\nok: {zły: 1}\n"
    Path(name).write_bytes(content.encode(saved_as))
    costs = CostMatrix.read(name, encoding="cp1250")
    assert costs.classes == ["zły", "ok"]
    assert ("not UTF-8" in " ".join(costs.notes)) == (saved_as != "utf-8")


def test_an_alias_may_stand_for_a_cost():
    Path("c.yaml").write_text("a: {b: &fee 3}\nb: {a: *fee}\n")
    assert CostMatrix.read("c.yaml").to_array(["a", "b"]).tolist() == [[[0, 3], [3, 0]]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(nested_aliases(), "Too many values", id="nested"),
        pytest.param(f"a: &long {'x' * 100_000}\nb: [{'*long,' * 200}]", "Too many characters", id="long"),
        pytest.param("a: &self {b: *self}", "inside itself", id="circular"),
        pytest.param("[" * 100, "Too many levels", id="deep"),
    ],
)
def test_yaml_that_expands_past_the_limits_is_refused_unbuilt(content, message):
    Path("c.yaml").write_text(content)
    with pytest.raises(MisclassError, match=message):
        CostMatrix.read("c.yaml")


@pytest.mark.parametrize(("right_answer", "warning_count"), [(0, 0), (xlwt.Formula("1+1"), 1)])
def test_a_formula_in_xls_does_not_become_a_cost_of_nothing_in_silence(right_answer, warning_count):
    Path("c.xls").write_bytes(WRITERS["xls"](pd.DataFrame({"actual": ["a", "b"], "a": [right_answer, 5], "b": [1, 0]})))
    assert len(CostMatrix.read("c.xls").warnings) == warning_count
