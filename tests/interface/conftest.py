import os
import subprocess
import sys
from pathlib import Path

import pytest

ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture(scope="session")
def call():
    """Runs a program as a user of this environment would."""

    def run(*arguments, cwd=None):
        words = [str(argument) for argument in arguments]
        return subprocess.run(words, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=300)

    return run


@pytest.fixture(scope="session")
def demo(tmp_path_factory, call):
    """The demo's folder, and what it printed."""
    folder = tmp_path_factory.mktemp("demo")
    ended = call("foliolens", "demo", cwd=folder)
    assert ended.returncode == 0, ended.stderr
    return folder / "foliolens-demo", ended.stdout
