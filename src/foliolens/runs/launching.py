"""Starts worker processes. It imports little, so that a command can start one before anything else."""

import atexit
import os
import subprocess
import sys
import tempfile
from typing import IO, NamedTuple

ONE_THREAD = dict.fromkeys(
    (
        *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
        *("NUMBA_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
    ),
    "1",
)


class Launched(NamedTuple):
    child: subprocess.Popen[bytes]
    log: IO[bytes]
    """Its stderr."""


_waiting: list[Launched] = []


def launch_ahead(analysis: str) -> None:
    """Starts the next worker now. It imports this analysis while the command is still reading its flags."""
    _waiting.append(worker := _start(analysis))
    atexit.register(worker.child.kill)


def launch() -> Launched:
    """A worker that waits for its assignment on stdin."""
    return _waiting.pop() if _waiting else _start()


def _start(*arguments: str) -> Launched:
    log = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the process
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "foliolens.runs.worker", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    return Launched(child, log)
