from scripted import ScriptedJob, numbered, pages

from benchmarks.loopback_cluster import loopback_cluster
from foliolens.runs.runner import RunOptions, run_pages
from foliolens.runs.store import Run


def test_a_cluster_that_loses_a_worker_gives_the_results_of_a_local_run(tmp_path):
    refs = [*numbered(300), *pages("crash", "bad")]
    with loopback_cluster(workers=2) as (address, workers):
        results = run_pages(
            refs, ScriptedJob(seconds=0.01), RunOptions(tmp_path / "cluster", cluster=address)
        )
        reported = [next(results) for _ in range(30)]
        workers[0].kill()
        reported += results
    assert len(reported) == len(refs)
    list(run_pages(refs, ScriptedJob(), RunOptions(tmp_path / "local")))
    with Run(tmp_path / "cluster") as cluster, Run(tmp_path / "local") as local:
        assert list(cluster.pages()) == list(local.pages())
