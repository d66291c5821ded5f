"""A real Dask scheduler and worker processes, on loopback."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def loopback_cluster(workers: int) -> Iterator[tuple[str, list[subprocess.Popen[bytes]]]]:
    """Gives the scheduler's address and the workers, once all have joined."""
    from distributed import Client

    started: list[subprocess.Popen[bytes]] = []
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}

    def start(program: str, *arguments: str) -> None:
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        command = [sys.executable, "-m", f"distributed.cli.{program}", *local, *arguments]
        started.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))

    with tempfile.TemporaryDirectory() as folder:
        contact = Path(folder, "scheduler.json")
        try:
            start("dask_scheduler", "--port", "0", "--scheduler-file", str(contact))
            while not (contact.exists() and contact.read_text().endswith("}")):
                if started[0].poll() is not None:
                    raise RuntimeError("the Dask scheduler did not start")
                time.sleep(0.1)
            address = json.loads(contact.read_text())["address"]
            for _ in range(workers):
                start("dask_worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", folder)
            with Client(address, set_as_default=False) as client:
                client.wait_for_workers(workers, timeout=120)
            yield address, started[1:]
        finally:
            for process in started:
                process.kill()
                process.wait()
