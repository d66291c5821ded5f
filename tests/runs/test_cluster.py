import os
import subprocess
import sys

import psutil
import pytest
from scripted import ScriptedJob, numbered, pages

from benchmarks.loopback_cluster import loopback_cluster
from foliolens.runs.runner import RunOptions, run_pages
from foliolens.runs.store import Run


@pytest.fixture(scope="module")
def cluster():
    with loopback_cluster(workers=2) as started:
        yield started


COORDINATOR = """
import sys
from scripted import ScriptedJob, pages
from foliolens.runs.runner import RunOptions, run_pages
for _ in run_pages(pages("first", "hang"), ScriptedJob(), RunOptions(cluster=sys.argv[1])):
    print(flush=True)
"""


def test_workers_end_with_a_coordinator_that_is_killed_even_on_a_page_that_hangs(cluster):
    address, workers = cluster
    command, environment = (
        [sys.executable, "-c", COORDINATOR, address],
        {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as coordinator:
        coordinator.stdout.readline()
        ours = [child for worker in workers for child in psutil.Process(worker.pid).children()]
        coordinator.kill()
    assert ours and not psutil.wait_procs(ours, timeout=120)[1]


def test_a_cluster_that_loses_a_worker_gives_the_results_of_a_local_run(cluster, tmp_path):
    refs = [*numbered(300), *pages("crash", "bad")]
    address, workers = cluster
    results = run_pages(refs, ScriptedJob(seconds=0.01), RunOptions(tmp_path / "cluster", cluster=address))
    reported = [next(results) for _ in range(30)]
    workers[0].kill()
    reported += results
    assert len(reported) == len(refs)
    list(run_pages(refs, ScriptedJob(), RunOptions(tmp_path / "local")))
    with Run(tmp_path / "cluster") as spread, Run(tmp_path / "local") as local:
        assert list(spread.pages()) == list(local.pages())
