import logging
from functools import partial
from pathlib import Path
from unittest import mock

import pytest

from misclass import MisclassError, evaluate, load, save
from misclass._utils.options import RunOptions
from misclass.io.decision_log.writing import DecisionLog
from misclass.tracking import registry
from misclass.tracking.runs import Run, Tracker
from misclass.tracking.store import TrackingStore
from misclass.workflows.options import CompareSection, EvaluateSection
from tests.helpers import COSTS, light, mlflow_runs, payments, write_problem


@pytest.fixture
def flow(import_flows):
    """The flow's own steps, without a Prefect server. `test_scheduling.py` runs it on a real one."""
    module = import_flows("monitor")
    with mock.patch.multiple(module, show=mock.DEFAULT, compare=mock.DEFAULT), mock.patch("flows.common.quieten"):
        yield module


def test_each_evaluation_is_a_step_in_mlflow_and_only_retrain_starts_a_comparison(flow):
    X, y = write_problem(rows=400)
    X.assign(label=y, risk=-X.risk).to_csv("broken.csv", index=False)
    store = TrackingStore()
    tracker = Tracker(store, "compare")
    model = light("min-risk-logistic", COSTS, effort="low").fit(*payments(400, seed=1))
    run_id = tracker.log("key", lambda: Run("winner", {}, {}, []))
    registry.set_champion(store, "pay", registry.register(store, "pay", run_id, tracker.model_uri(run_id, model)))
    comparison = CompareSection.checked(table="table.csv", target="label", costs="costs.csv")

    def monitor(table, address="models:/pay@champion"):
        settings = EvaluateSection.checked(model=address, table=table, target="label")
        return flow.monitor.fn(settings, RunOptions.checked(), retrain=True, comparison=comparison).data

    assert monitor("table.csv") == "keep"
    flow.compare.assert_not_called()
    assert monitor("broken.csv") == "retrain"
    assert flow.compare.call_args.args[0].register_as == "pay"

    evaluate(model, X, track_as="pay")
    [run] = mlflow_runs("evaluate")
    run_id = run.info.run_id
    costs = [evaluate(model, rows, y).summary["cost"] for rows in (X, X.assign(risk=-X.risk))]
    assert [(point.step, point.value) for point in store.client.get_metric_history(run_id, "cost")] == [
        *enumerate(costs)
    ]
    assert [point.step for point in store.client.get_metric_history(run_id, "cost_expected")] == [0, 1, 2]
    assert [folder.path for folder in store.client.list_artifacts(run_id)] == ["step-0000", "step-0001", "step-0002"]
    assert (run.info.run_name, run.data.metrics["model_version"], run.data.metrics["retrain"]) == ("pay", 1, 1)
    executions = mlflow_runs("executions")
    assert [execution.data.tags["misclass.verdict"] for execution in executions] == ["unknown", "retrain", "keep"]
    assert (executions[1].data.metrics["cost"], executions[1].data.params["model"]) == (costs[1], "models:/pay/1")
    assert executions[1].inputs.dataset_inputs[0].dataset.name == "broken.csv"
    assert Path("outputs/scheduled/monitor/report.html").exists()
    with pytest.raises(MisclassError, match="No model is registered as models:/play@champion"):
        monitor("table.csv", "models:/play@champion")


@pytest.fixture
def monitor_a_bad_model(flow, store):
    X, y = write_problem(rows=400)
    save(light("min-risk-logistic", COSTS, effort="low").fit(X.assign(risk=-X.risk), y), "watched")
    settings = EvaluateSection.checked(model="watched", table="table.csv", target="label")
    return partial(flow.monitor.fn, settings, RunOptions.checked())


def test_the_verdict_retrain_names_the_final_state_and_is_logged_as_a_warning(flow, monitor_a_bad_model):
    with mock.patch.object(flow, "log") as log:
        state = monitor_a_bad_model()
    assert (state.name, state.is_completed()) == ("Retrain", True)
    assert state.message.startswith("Verdict: retrain. ")
    log.log.assert_called_once_with(logging.WARNING, state.message)


def test_only_a_changed_export_adds_a_point_to_the_charts(flow, store, monitor_a_bad_model):
    for rows in (400, 400, 300, 400):
        write_problem(rows=rows)
        monitor_a_bad_model()

    [run] = mlflow_runs("evaluate")
    assert [point.value for point in store.client.get_metric_history(run.info.run_id, "rows")] == [400, 300, 400]
    first, unchanged, *_ = (call.args[2] for call in flow.show.call_args_list)
    assert unchanged == first, "it links to the report that there is"


def test_retraining_replaces_a_watched_folder_whose_new_model_then_has_nothing_to_be_judged_on(flow):
    X, y = write_problem(rows=400)
    save(light("min-risk-logistic", COSTS, effort="low").fit(X.assign(risk=-X.risk), y), "watched")
    quick = {"methods": ["min-risk-logistic"], "effort": "low", "folds": 2, "repeats": 1, "drop": ["day"]}
    comparison = CompareSection.checked(table="table.csv", target="label", costs="costs.csv", **quick)
    settings = EvaluateSection.checked(model="watched", table="table.csv", target="label")
    run = RunOptions.checked(track=False, jobs=1)

    with mock.patch.multiple(flow, retrain_folder=flow.retrain_folder.fn, as_tasks=None):
        verdicts = [flow.monitor.fn(settings, run, retrain=True, comparison=comparison).data for _ in range(2)]
    assert verdicts == ["retrain", "unknown"]
    assert load("watched").promise_ is not None


def test_a_model_that_cannot_be_replaced_is_not_retrained_in_vain(flow):
    settings = EvaluateSection.checked(model="s3://models/pay", table="table.csv")
    comparison = CompareSection.checked(table="table.csv", target="label", costs="costs.csv")
    with pytest.raises(MisclassError, match="cannot replace a model in an object store"):
        flow.monitor.fn(settings, RunOptions.checked(), retrain=True, comparison=comparison)


def test_a_log_that_is_still_empty_has_nothing_to_judge(flow):
    DecisionLog("log.db").close()
    state = flow.monitor.fn(EvaluateSection.checked(model="watched", decisions="log.db"), RunOptions.checked())
    assert (state.data, state.message) == ("unknown", "Verdict: unknown. The log log.db has no decision yet.")
