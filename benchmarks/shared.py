"""What the benchmarks have in common."""

import sys
import time
import traceback
from collections.abc import Callable


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several runs, over all threads."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def run_parts(*parts: Callable[[], object]) -> None:
    """All of a benchmark's parts, or those that the command line names."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"no part is called {min(unknown)}; choose {', '.join(by_name)}")
    failed = []
    for name in sys.argv[1:] or by_name:
        try:
            by_name[name]()
        except Exception:
            traceback.print_exc()
            failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")
