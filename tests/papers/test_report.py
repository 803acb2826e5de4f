import re
from pathlib import Path

import numpy as np
import pytest

from misclass.papers.yin.report import boosting_report
from misclass.papers.zhou_liu.report import network_report
from tests.papers.helpers import renamed_results
from tests.reports.helpers import AWKWARD_NAME, typeset

STUDIES = ["network_study", "boosting_study"]


@pytest.mark.parametrize(("fixture", "absent_set"), [("network_study", "coding"), ("boosting_study", "scrapie")])
def test_a_report_needs_nothing_else_and_shows_every_figure(fixture, absent_set, page, request):
    out = request.getfixturevalue(fixture).out
    addresses = []
    page.on("request", lambda sent: addresses.append(sent.url))

    page.goto((out / "report.html").as_uri())

    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) == len(list(out.glob("figures/*.png"))) >= 6
    assert min(widths) > 500
    assert f"{absent_set} is absent" in page.inner_text("main")
    assert "nan" not in page.inner_text("main").split()
    assert [address for address in addresses if not address.startswith(("file:", "data:"))] == []


@pytest.mark.parametrize("fixture", STUDIES)
def test_a_report_fits_a_phone_without_shrinking_its_figures(fixture, page, request):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((request.getfixturevalue(fixture).out / "report.html").as_uri())

    assert page.evaluate("document.documentElement.scrollWidth") == 390
    # The figures are drawn at 130 dots an inch, so at this scale their 9-point text is over 11 pixels high.
    scales = page.eval_on_selector_all("img", "images => images.map(image => image.width / image.naturalWidth)")
    assert min(scales) > 0.7
    assert max(page.eval_on_selector_all("img", "images => images.map(image => image.width)")) < 390


@pytest.mark.parametrize(
    ("fixture", "terms"),
    [("network_study", ["r", "Q", "PCF(+)", "Effective", "Harmful"]), ("boosting_study", ["C_N", "r", "MDS"])],
)
def test_the_terms_of_the_claims_are_defined(fixture, terms, request):
    html = (request.getfixturevalue(fixture).out / "report.html").read_text(encoding="utf-8")
    assert set(terms) <= set(re.findall("<dt>(.*?):</dt>", html))


@pytest.mark.parametrize("fixture", STUDIES)
def test_the_first_screen_has_the_tally_of_the_verdicts_and_the_ranking(fixture, page, request):
    study = request.getfixturevalue(fixture)
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto((study.out / "report.html").as_uri())

    tally = dict(text.split(": ") for text in page.locator(".tally .tone").all_inner_texts())
    counts = study.table("claims").verdict.value_counts()
    assert {verdict: int(count) for verdict, count in tally.items() if int(count)} == counts.to_dict()
    colours = page.eval_on_selector_all(".tally .tone", "all => all.map(tone => getComputedStyle(tone).background)")
    assert len(set(colours)) == len(tally)

    ranking = page.locator("table").first
    assert ranking.locator("td:first-child").all_inner_texts() == list(study.table("ranking").method)
    assert ranking.bounding_box()["y"] + ranking.bounding_box()["height"] < 720


def test_the_methods_are_ranked_by_their_mean_rank_in_cost(network_study):
    costs = network_study.scores.pivot_table(index=["dataset", "setting"], columns="method", values="cost")
    ranking = network_study.table("ranking").set_index("method").mean_rank

    assert ranking.is_monotonic_increasing
    assert ranking.to_dict() == pytest.approx(costs.rank(axis=1).mean().to_dict())


@pytest.mark.parametrize("fixture", STUDIES)
def test_no_figure_breaks_over_lines_on_a_phone_and_nothing_empty_is_shown(fixture, page, request):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((request.getfixturevalue(fixture).out / "report.html").as_uri())

    lines = """cells => cells.map(cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return new Set([...range.getClientRects()].map(box => box.bottom)).size;
    })"""
    assert max(page.eval_on_selector_all("table:not(.stacks) td:not(:first-child, .prose)", lines)) == 1
    assert not re.search(r"– ±|: [;.]", page.inner_text("main"))


@pytest.mark.system
def test_a_network_report_takes_a_users_data_set_and_methods(network_study):
    results = renamed_results(network_study, {"german": AWKWARD_NAME, "smote": "Größe", "hard-ensemble": "_Net"})
    results.scores = results.scores[results.scores.dataset == AWKWARD_NAME]
    results.manifest.datasets = {AWKWARD_NAME: results.manifest.datasets[AWKWARD_NAME]}
    for purpose, entries in results.manifest.results.items():
        results.manifest.results[purpose] = [entry for entry in entries if entry.dataset == AWKWARD_NAME]

    page = network_report(results).page
    page.write(Path())

    assert "1 data set, 3 repeats" in page.html()
    assert "bp_errors" not in page.tables
    assert page.tables["q_statistic"].published.isna().all()
    assert b"_Net" in page.vector_figures["cost_curves"]
    assert "50% #1" in typeset(*Path("tables").glob("*.tex"))


@pytest.mark.system
def test_a_boosting_report_takes_a_users_method_without_rounds_or_scores_of_rank(boosting_study):
    results = renamed_results(boosting_study, {"csb1": AWKWARD_NAME})
    results.scores = results.scores.query("dataset != 'hypothyroid'").copy()
    results.scores.loc[results.scores.method == AWKWARD_NAME, ["rounds", "stop", "auc"]] = np.nan

    page = boosting_report(results).page
    page.write(Path())

    for name in ["wins_low_g_mean", "ranks_low_g_mean", "distances_low", "two_class_rates"]:
        assert AWKWARD_NAME in set(page.tables[name].method)
    assert AWKWARD_NAME not in set(page.tables["stops_low"].method)
    assert "50% #1" in typeset(*Path("tables").glob("*.tex"))
