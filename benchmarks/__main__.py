"""Runs every benchmark in turn, or those named: `python -m benchmarks [NAME ...]`."""

import pkgutil
import subprocess
import sys
from pathlib import Path

import benchmarks


def main() -> None:
    folder = Path(benchmarks.__file__).parent
    modules = [module.name for module in pkgutil.iter_modules([str(folder)]) if module.name != "__main__"]
    runnable = [name for name in modules if "def main(" in (folder / f"{name}.py").read_text("utf-8")]
    failed = []
    for name in sys.argv[1:] or runnable:
        print(f"\n== {name} ==", flush=True)
        if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]):
            failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


main()
