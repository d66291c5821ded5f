from contextlib import ExitStack

import httpx
import pytest
from review.made import MadeRun, Reviewer, serving


@pytest.fixture
def run(tmp_path):
    return MadeRun(tmp_path)


@pytest.fixture
def held():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(held, tmp_path):
    """Starts the app on a run's folder, or on None for the start page, and gives its address."""
    return lambda folder: held.enter_context(serving(folder, tmp_path / "drops"))


@pytest.fixture
def review(held, serve):
    def start(run):
        # Plain HTTP on loopback: loading the certificates would take longer than most tests.
        client = httpx.Client(base_url=serve(run and run.folder), trust_env=False, verify=False, timeout=120)
        return Reviewer(held.enter_context(client))

    return start


@pytest.fixture
def visit(browser, serve, held):
    """Opens the app in Chromium. A script error, or a request to another address, fails the test."""
    faults = []

    def open_app(folder, route=""):
        address = serve(folder)
        tab = held.enter_context(browser.new_page(viewport={"width": 1200, "height": 800}))
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        tab.on("request", lambda asked: asked.url.startswith(address) or faults.append(asked.url))
        tab.goto(f"{address}/{route}")
        return tab

    yield open_app
    assert not faults
