"""Sets up `.venv` from the lock file, then runs the demo, the tests or the checks, or builds the manual.

python run.py demo | test | lint | docs [more arguments]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
TASKS = {
    "demo": (".", [["foliolens", "demo"]]),
    "test": (".[test]", [["pytest", "-q", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]]),
    "lint": (".[test,lint]", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]),
    "docs": (".[docs]", [["mkdocs", "build"]]),
}


def call(program: str, *arguments: str) -> None:
    if status := subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT):
        sys.exit(status)


def install(requirement: str) -> None:
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.lock"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted + requirement.encode()).hexdigest()[:12]}"
    if stamp.exists():
        return
    print(f"Installing {requirement} into {ENVIRONMENT} ...", flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    call("python", "-m", "pip", "install", "--quiet", "-c", "requirements.lock", "--editable", requirement)
    stamp.touch()


def main() -> None:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036 - this runs before any installer has checked
        sys.exit("foliolens needs Python 3.11 or later")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    requirement, commands = TASKS[sys.argv[1]]
    install(requirement)
    for command in commands:
        call(*command, *sys.argv[2:])


if __name__ == "__main__":
    main()
