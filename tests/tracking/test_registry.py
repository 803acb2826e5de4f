import html
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from misclass import MisclassError, compare
from misclass.tracking import registry
from misclass.tracking.links import escape_markdown
from misclass.tracking.runs import Run, Tracker
from misclass.tracking.store import TrackingError
from tests.helpers import COSTS, light, mlflow_runs, payments, succeeds


class Challenge(NamedTuple):
    message: str
    champion: str


@pytest.mark.parametrize("name", ["", "  ", "a/b", "it's", "a@b", "100%", "x" * 251])
def test_a_name_that_would_break_an_address_or_a_search_is_refused(name):
    with pytest.raises(MisclassError, match="cannot name a registered model"):
        registry.require_name(name)


@pytest.mark.parametrize(
    "twin", ["loans\n", "loans\r", " loans", "loans ", "my  loans", "lo\u200bans", "my\xa0loans", "pre\u0302ts"]
)
def test_a_name_that_only_looks_like_another_is_refused(twin):
    with pytest.raises(MisclassError, match="cannot name a registered model"):
        registry.require_name(twin)


@pytest.mark.parametrize(
    "text", ["![x](http://127.0.0.1/x.png) <b>*a*</b> &amp; `b`", "1. a", "- a", "---", "# a", "> a", "a\\_b"]
)
def test_a_users_text_stays_text_in_a_versions_description(store, text):
    store.client.create_registered_model("prêts")
    store.client.create_model_version("prêts", "elsewhere")
    registry.record(store, "prêts", "1", "duel.", {}, text)
    description = store.client.get_model_version("prêts", "1").description
    assert MarkdownIt().render(description) == f"<p>{html.escape(text)}</p>\n"


def test_a_run_is_registered_once_and_the_alias_moves_only_when_asked(store):
    tracker = Tracker(store, "trials")
    model = light("constant", COSTS).fit(*payments())

    def register(key):
        run_id = tracker.log(key, lambda: Run(key, params={}, metrics={}, fold_costs=[]))
        return registry.register(store, "my model", run_id, tracker.model_uri(run_id, model))

    assert [register("first"), register("second"), register("first")] == ["1", "2", "1"]
    assert registry.find_champion(store, "my model") is None
    registry.set_champion(store, "my model", "1")
    assert str(registry.find_champion(store, "my model").version) == "1"


def test_a_record_replaces_its_own_tags_and_adds_to_the_description(store):
    store.client.create_registered_model("loans")
    store.client.create_model_version("loans", "elsewhere", tags={"owner": "risk"}, description="Mine.")
    registry.record(store, "loans", "1", "duel.", {"outcome": "lost", "rows": 60}, "It lost.")
    for _ in range(2):
        registry.record(store, "loans", "1", "duel.", {"outcome": "won", "rows": None}, "It won.")
    version = store.client.get_model_version("loans", "1")
    assert version.tags == {"owner": "risk", "duel.outcome": "won"}
    assert version.description == "Mine.\n\nIt lost.\n\nIt won."


def test_the_files_and_the_version_say_what_happened_to_the_champion_also_when_mlflow_fails(store, monkeypatch):
    X, y = payments(200, signal=3)
    options = {"folds": 2, "repeats": 1, "jobs": 1, "out": "out", "register_as": "fraud", "ids": "payment"}
    X["payment"] = range(200)
    compare(X[:80], y[:80], COSTS, methods="constant", drop=X.columns.drop("tier"), **options)

    def challenge():
        return compare(X.astype({"payment": str}), y, COSTS, methods="min-risk-logistic", **options)

    with monkeypatch.context() as patch:
        patch.setattr(type(store.client), "get_model_version", lambda *_: Path("no such store").read_bytes())
        with pytest.raises(TrackingError, match="Finished work is kept"):
            challenge()
    assert json.loads(Path("out/summary.json").read_text())["rows"] == 200
    assert "stopped before it had registered" in Path("out/report.html").read_text()

    result = challenge()
    figures = result.summary["challenge"]
    assert figures.items() >= {"outcome": "won", "opponent": "1", "champion": "2", "new_rows": 120}.items()
    assert 0 < figures["saving_low"] < figures["saving"] < figures["saving_high"]
    version = registry.find_champion(store, "fraud")
    assert version.description.startswith("min-risk-logistic, trained on 200 rows")
    assert escape_markdown("Inputs: risk (numeric), amount (numeric)") in version.description
    assert version.description.endswith(escape_markdown(result.summary["registry"]))
    assert version.tags["misclass.challenge.told_by"] == "id"
    assert float(version.tags["misclass.challenge.saving"]) == figures["saving"]

    last, failed, first = mlflow_runs("executions")
    assert [run.info.status for run in (first, failed, last)] == ["FINISHED", "FAILED", "FINISHED"]
    assert version.tags["misclass.origin.execution"] == last.info.run_id
    assert last.data.params["costs"] == "legit → fraud: 1; fraud → legit: 5"
    honest = {"saving": result.summary["saving"]["per_row"], "winner_cost": result.winner_cost, "worth_using": 1}
    honest["saving_low"], honest["saving_high"] = result.summary["saving"]["interval"]
    honest["winner_cost_low"], honest["winner_cost_high"] = result.summary["winner_interval"]
    descriptions = [version.description]
    for run in (last, store.client.get_run(version.run_id)):
        assert run.data.metrics.items() >= honest.items()
        descriptions.append(run.data.tags["mlflow.note.content"])
    advice, saving, cost = result.findings[:3]
    assert all(escape_markdown(f"{advice} {saving} {cost}") in description for description in descriptions)
    first_summary = store.download(f"runs:/{first.info.run_id}/summary.json", Path("first"))
    assert json.loads(first_summary.read_text())["rows"] == 80

    logged = [store.download(f"runs:/{run_id}/", Path(run_id)) for run_id in (version.run_id, last.info.run_id)]
    for folder in (Path("out"), *logged):
        assert json.loads((folder / "summary.json").read_text())["challenge"] == figures
        assert "It is now the champion: on 120 new rows" in (folder / "report.html").read_text()


@pytest.mark.system
def test_the_champion_moves_only_for_a_challenger_that_is_cheaper_on_new_rows(store):
    def challenge(tables, method):
        """Compare on the tables together, with the rows in reverse, since their order must not matter."""
        X = pd.concat([X for X, _ in tables], ignore_index=True).iloc[::-1]
        y = pd.concat([y for _, y in tables], ignore_index=True).iloc[::-1]
        # The signal in these tables is strong enough to be doubted.
        result = compare(X, y, COSTS, methods=method, repeats=1, jobs=1, register_as="fraud model", accept="leak:risk")
        aliases = store.client.get_registered_model("fraud model").aliases
        return Challenge(result.summary["registry"], str(aliases["champion"]))

    old = payments(300, signal=3)
    assert challenge([old], "min-risk-logistic").champion == "1"
    assert "champion already" in challenge([old], "min-risk-logistic").message

    with_few_new_rows = challenge([old, payments(20, seed=1, signal=3)], "min-risk-logistic")
    assert "only 20 tested rows are new" in with_few_new_rows.message
    assert with_few_new_rows.champion == "1"

    with_a_dearer_method = challenge([payments(200, seed=4, signal=3)], "bp")
    assert "on 200 new rows" in with_a_dearer_method.message
    assert with_a_dearer_method.champion == "1"

    X, y = payments(900, seed=2, signal=3)
    drifted = (X.assign(risk=X.risk + 6), y)
    assert challenge([old, drifted], "min-risk-gbdt").champion == "4"

    X.to_csv("new.csv", index=False)
    assert len(succeeds("predict", "models:/fraud model@champion", "new.csv").out.splitlines()) == 1 + 900
    [gbdt_run] = [run for run in mlflow_runs("compare") if run.data.params["method"] == "min-risk-gbdt"]
    assert np.isfinite(gbdt_run.data.metrics["savings"])
