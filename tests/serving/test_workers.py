"""`predict --jobs` and `--cluster` give what one process gives."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from threading import Event

import numpy as np
import pytest

from misclass import MinimumRiskClassifier, save
from misclass._utils.spelling import Interface, option
from misclass.estimators.external.working_folder import make_importable
from misclass.serving import workers
from misclass.serving.decider import Assessor, Decider
from tests.helpers import light, payments, refusal, succeeds
from tests.trials import OFFER_COSTS, trial
from tests.user_modules import forget_user_modules, write_module

COSTS = {
    "legit": {"legit": 0, "fraud": 100, "review": 40},
    "fraud": {"legit": "0.75 * amount", "fraud": 0, "review": 40},
}
ALL_OPTIONS = ["--limit", "review=9", "--explore", "20%", "--seed", 1, "--reasons", 2, "--keep", "id,day"]


def write_parts(rows):
    Path("parts").mkdir(exist_ok=True)
    for number, part in enumerate(np.array_split(np.arange(len(rows)), 6)):
        rows.iloc[part].to_parquet(f"parts/{number}.parquet", index=False)


@pytest.fixture(scope="module")
def fitted():
    return light("min-risk-logistic", COSTS, effort="low", never="legit if risk > 2").fit(*payments())


@pytest.fixture(autouse=True)
def rows(fitted):
    """Six parts, which only together give the warnings their counts."""
    save(fitted, "model")
    rows = payments(90, seed=1)[0].assign(id=[f"{row:03}" for row in range(90)])
    rows.loc[[40, 80], "amount"] = -50
    rows.loc[45:, "channel"] = "drone"
    write_parts(rows)
    return rows


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler and two workers in this process, which talk over TCP."""
    from distributed import LocalCluster

    places = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path_factory.mktemp("dask")}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=False, protocol="tcp://", **places) as cluster:
        yield cluster


@pytest.fixture
def on_cluster(dask):
    return ["--cluster", dask.scheduler_address]


def predict(*options):
    return succeeds("predict", "model", "parts", *options)


@pytest.mark.system
def test_processes_give_the_same_output_notes_and_warnings(monkeypatch):
    alone = predict(*ALL_OPTIONS)
    for sentence in ["In 2 rows (first in row 41)", "has not seen in 50%", "binds", "Exploring 20%", "review=9 allows"]:
        assert sentence in alone.err

    monkeypatch.setattr(Decider, "assess", None)
    monkeypatch.setattr(Decider, "tabulate", None)
    assert predict(*ALL_OPTIONS, "--jobs", 2) == alone


@pytest.mark.parametrize("options", [["--explore", "20%", "--seed", 1], ALL_OPTIONS])
def test_a_cluster_gives_the_same_output_notes_and_warnings(on_cluster, options, monkeypatch):
    alone = predict(*options)
    monkeypatch.setattr(Decider, "assess", None)
    assert predict(*options, *on_cluster) == alone


def test_an_uplift_model_gives_the_same_on_a_cluster(on_cluster):
    past = trial(400)
    save(light("uplift", OFFER_COSTS, effort="low").fit(past.X, past.table.outcome, taken=past.table.sent), "model")
    write_parts(trial(90, seed=1).X)
    assert predict("--limit", "offer=5", *on_cluster) == predict("--limit", "offer=5")


def test_a_workers_refusal_names_the_row_of_the_whole_table_and_leaves_no_output(rows, on_cluster):
    write_parts(rows.assign(amount=rows.amount.mask(rows.index == 70)))
    command = ["predict", "model", "parts", "--out", "p.csv"]
    assert refusal(*command, *on_cluster) == refusal(*command)
    assert "first in row 71" in refusal(*command)
    assert not Path("p.csv").exists()


def test_only_a_few_chunks_are_read_ahead(fitted, rows, dask):
    read = []

    def calls():
        for number in range(20):
            read.append(number)
            yield number, (rows[:1],)

    with workers.start_workers(Assessor(fitted, fitted.policy_, 0), 1, dask.scheduler_address, []) as pool:
        ahead = [len(read) - number for number, _ in pool.map(Assessor.assess, calls())]
    assert len(ahead) == 20
    assert max(ahead) == 4  # two for each worker


def test_a_worker_with_another_library_is_refused(on_cluster, monkeypatch):
    ours = iter(["1.0"])  # the command asks first
    monkeypatch.setattr(workers, "library_versions", lambda _: {"sklearn": next(ours, "2.0")})
    assert "another version" in refusal("predict", "model", "parts", *on_cluster)


def test_a_cluster_that_goes_away_leaves_no_output(on_cluster, dask, monkeypatch):
    take_findings = Decider.take_findings

    def hang_up_and_take(*arguments):
        for connection in list(dask.scheduler.client_comms.values()):
            dask.loop.add_callback(connection.comm.abort)
        return take_findings(*arguments)

    monkeypatch.setattr(Decider, "take_findings", hang_up_and_take)
    assert "went away" in refusal("predict", "model", "parts", "--out", "p.csv", "--reasons", 1, *on_cluster)
    assert not Path("p.csv").exists()


@pytest.mark.system
def test_a_dead_process_is_an_error_and_leaves_no_output(monkeypatch):
    def exit_in_place_of_the_call(self, _):
        return self._submit(0, os._exit, 1)

    monkeypatch.setattr(workers._ProcessWorkers, "_start", exit_in_place_of_the_call)
    assert "A worker died" in refusal("predict", "model", "parts", "--out", "p.csv", "--jobs", 2)
    assert not Path("p.csv").exists()


def test_a_users_own_code_travels_with_the_model(mylab, rows):
    write_module(mylab, "from sklearn.dummy import DummyClassifier\nclass Mine(DummyClassifier): ...")
    make_importable("mylab")
    model = MinimumRiskClassifier(import_module("mylab").Mine(), costs=COSTS, calibration=None).fit(*payments())
    pickled = workers._pickle_with_user_code(Assessor(model, model.policy_, 0))

    forget_user_modules()
    mylab.unlink()
    assert len(pickle.loads(pickled).assess(rows).assessment.probabilities) == len(rows)


def test_a_call_in_a_workers_thread_does_not_reword_the_messages_of_other_threads():
    has_started, may_end = Event(), Event()

    def name_an_option(assessor):
        has_started.set()
        may_end.wait(60)
        return option("time")

    with ThreadPoolExecutor() as pool:
        call = pool.submit(workers._Call(name_an_option, (), Interface.COMMAND).run, None)
        has_started.wait(60)
        meanwhile = option("time")
        may_end.set()
    assert (call.result(), meanwhile) == ("--time", "time=")
