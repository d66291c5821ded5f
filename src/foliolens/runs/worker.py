"""The program that a worker process runs: page references in on stdin, results out on stdout."""

import faulthandler
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, BinaryIO

from foliolens.errors import FoliolensError, StopError
from foliolens.findings import PageResult
from foliolens.jsonlines import to_json
from foliolens.registry import analysis_named
from foliolens.runs.jobs import Job, PageReader, failed_page
from foliolens.runs.memory import Trimmer
from foliolens.runs.processes import Assignment, Batch, Reply
from foliolens.sources.refs import PageRef
from foliolens.sources.web import pacing

_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Python's 700 has imports spend a tenth of their time collecting.


def _receive(stream: BinaryIO, messages: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes when the coordinator ends, however it ends, so no worker outlives it."""
    try:
        while True:
            messages.put(pickle.load(stream))
    except EOFError:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


def answer(job: Job, reader: PageReader, ref: PageRef, stored: PageResult[Any] | None) -> Reply | StopError:
    try:
        result, signatures, thumbnail, served = reader(ref, stored)
        return to_json(result), signatures, thumbnail, served
    except StopError as error:
        return error
    except FoliolensError as error:
        cause = str(error)
    except MemoryError:
        cause = "there is not enough memory to analyse the page"
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"a fault in foliolens: {error!r} at {Path(frame.filename).name}:{frame.lineno}"
    return to_json(failed_page(ref, job.settings.analysis.name, reader.model_id, cause)), None, "", None


def serve() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to handle.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Libraries that print, or probe stdin, must not touch the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def reply(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    for name in sys.argv[1:]:  # Started ahead of its assignment, it has time for the imports.
        analysis_named(name).method("default")
    assignment: Assignment = pickle.load(requests)

    def allow_time(waiting_seconds: float = 0) -> None:
        # This watchdog needs no interpreter lock, so it also ends a decoder that spins.
        faulthandler.dump_traceback_later(assignment.page_seconds + waiting_seconds, exit=True)

    pacing.set_pace(assignment.pace)
    pacing.wait_listeners.append(allow_time)  # Waiting for a turn at a server is no fault of the page.
    try:
        reader = assignment.job.start(assignment.for_run)
    except FoliolensError as error:
        return reply(error)
    batches: queue.SimpleQueue[Batch] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(requests, batches), daemon=True).start()
    reply(reader.model_id)
    trimmer = Trimmer()
    while True:
        for ref, stored in batches.get():
            allow_time()
            answered = answer(assignment.job, reader, ref, stored)
            faulthandler.cancel_dump_traceback_later()
            reply(answered)
            trimmer.after_page()


if __name__ == "__main__":
    serve()
