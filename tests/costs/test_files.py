from pathlib import Path

import pandas as pd
import pytest

from misclass import CostMatrix, MisclassError

FORMS = {
    "matrix.csv": "actual,legit,fraud\nlegit,0,1.5\nfraud,1200,0\n",
    "other order.csv": "actual,fraud,legit\nlegit,1.5,\nfraud,,1200\n",
    "names last.csv": "fraud,legit,actual\n1.5,0,legit\n0,1200,fraud\n",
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


def test_yaml_keeps_yes_and_no_as_names():
    Path("c.yaml").write_text("yes: {no: 2}\nno: {yes: 1}\n")
    assert CostMatrix.read("c.yaml").classes == ["yes", "no"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "actual,a,b\na,0,\nb,1,0\n", "answering 'b' when it is 'a' has no cost"),
        ("c.csv", "actual,predicted,cost\na,b,1\na,b,2\nb,a,1\n", "two costs"),
        ("c.csv", "0,1\n5,0\n", "Write a matrix"),
        ("c.csv", "actual;a;b\na;0;1.500\nb;1;0\n", "--decimal"),
        ("c.csv", "predicted/actual,a,b\na,0,1\nb,5,0\n", "leaves open what the rows are"),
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
    with pytest.raises(MisclassError, match=r"--decimal|Write 1500"):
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
