import pytest

from misclass.papers.manifest import Results
from misclass.papers.zhou_liu.report import network_report


@pytest.fixture(scope="module")
def report_on_made_up_costs(network_study):
    """The report on german, as if SMOTE had cost half of what BP did, and under-sampling twice as much."""
    results = Results(network_study.out / "results")
    scores = results.scores[results.scores.dataset == "german"]
    factors = scores.method.map({"smote": 0.5, "under-sampling": 2}).fillna(1)
    results.scores = scores.assign(cost=(100 + scores.repeat) * factors)
    return network_report(results)


def test_a_table_gives_bps_cost_and_marks_the_lower_and_the_higher_ratios(report_on_made_up_costs):
    [table] = [block for block in report_on_made_up_costs.page.blocks if block.get("caption") == "Table VIII: cost."]
    [row] = table["rows"]
    cells = {title.text: cell.text for title, cell in zip(table["head"], row, strict=True)}

    assert cells["bp"] == "101.00 ± 1.00"
    assert cells["smote"] == "0.50 ± 0.00 ▼▽"
    assert cells["under-sampling"] == "2.00 ± 0.00 ▲△"
    assert cells["over-sampling"] == "1.00 ± 0.00"


def test_real_costs_are_given_in_real_values(network_study):
    results = Results(network_study.out / "results")
    results.manifest.datasets["german"]["group"] = "kdd99"
    scores = results.scores[results.scores.dataset == "german"]
    factors = scores.method.map({"smote": 20}).fillna(1)
    results.scores = scores.assign(setting="real", cost=(100 + scores.repeat) * factors)
    results.curve_scores = results.curve_scores.head(0)

    lines = network_report(results).page.latex_tables["kdd99_real_values"].splitlines()

    assert any(line.startswith(r"bp & 101.0 $\pm$ 1.0 &") for line in lines)
    assert any(line.startswith(r"smote & 2,020.0 $\pm$ 20.0 $\blacktriangle$") for line in lines)


def test_the_summary_is_the_mean_cost_ratio(report_on_made_up_costs):
    ratios = report_on_made_up_costs.summary.table.two_class_c
    assert list(ratios[["bp", "smote", "under-sampling"]]) == [1, 0.5, 2]
