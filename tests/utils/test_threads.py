import sys

import loky
import pytest

from misclass._utils.threads import cores, map_in_threads, openmp_cores


def test_threads_share_the_cores_and_keep_the_order(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "6")
    assert map_in_threads(lambda item: (item, cores()), "abc") == [("a", 2), ("b", 2), ("c", 2)]
    assert cores() == 6


@pytest.mark.parametrize("limit", ["", "0", "4,2"])
def test_without_a_usable_limit_all_cores_are_used(limit, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", limit)
    assert cores() == loky.cpu_count()


def test_lightgbm_gets_one_thread_beside_torch_on_macos_alone(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setitem(sys.modules, "torch", sys.modules.get("torch", sys))
    assert openmp_cores() == 4
    monkeypatch.setattr("sys.platform", "darwin")
    assert openmp_cores() == 1
