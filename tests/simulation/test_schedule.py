import multiprocessing
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import selinf_sym as ss
from selinf_sym.simulation.schedule import MAX_PENDING, run_chunks


def study(executor=None, **procedure):
    procedure = procedure or {"region": "proved", "estimator": "james_stein"}
    run = ss.simulate(np.linspace(0, 3, 200), 3, draws=6000, seed=5, executor=executor, **procedure)
    return run.to_table().to_json(), run.mse_by_rank.value.tolist()


@pytest.mark.parametrize("workers", [1, 3])
def test_threads_give_the_same_bits(workers):
    with ThreadPoolExecutor(workers) as pool:
        assert study(pool) == study()


def test_a_process_pool_gives_the_same_bits():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert study(pool) == study()
        assert study(pool, estimator=ss.james_stein) == study(estimator="james_stein")
        with pytest.raises(Exception, match="lambda"):
            study(pool, estimator=lambda x: x)


def test_a_dask_cluster_gives_the_same_bits():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 1, "threads_per_worker": 2}
    # The scheduler serves HTTP even with no dashboard: keep that on loopback too.
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**local) as cluster, distributed.Client(cluster) as client:
        assert study(client.get_executor()) == study()
        assert study(client, estimator=lambda x: x) == study(estimator="naive")


class Lazy:
    """An executor that works only when asked for a result, and counts what is waiting."""

    def __init__(self):
        self.futures, self.most = [], 0

    def submit(self, function, *args):
        future = Future()
        future.result = lambda: (self.futures.remove(future), function(*args))[1]
        self.futures.append(future)
        self.most = max(self.most, len(self.futures))
        return future


@pytest.mark.parametrize(("p", "most"), [(10, MAX_PENDING), (10**7, 4)])
def test_few_tasks_are_pending_and_results_keep_their_order(p, most):
    executor = Lazy()
    assert list(run_chunks(int, 100_003, p, executor)) == list(range(100_003))
    assert executor.most == most


def test_a_failure_cancels_what_is_pending():
    executor = Lazy()
    with pytest.raises(ZeroDivisionError):
        list(run_chunks(lambda chunk: 1 / (chunk - 2), 20, 10, executor))
    assert [future.cancelled() for future in executor.futures] == [True] * 17
