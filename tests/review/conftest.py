from contextlib import ExitStack

import httpx
import pytest
from review.browsing import WAIT_MILLISECONDS
from review.made import BOTTOM, MIDDLE, TOKEN, TOP, MadeRun, Reviewer, finding, serving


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
def three(run):
    """One page with three poems, in the order of their scores."""
    poems = [
        finding(TOP, 0.9, text="Fair night"),
        finding(MIDDLE, 0.8, text="Sweet day"),
        finding(BOTTOM, 0.7),
    ]
    return run.scan({"a.png": poems})


@pytest.fixture
def open_tab(browser, held):
    """Opens the app at an address in Chromium. A script error, or a request elsewhere, fails the test."""
    faults = []
    window = browser.new_context(viewport={"width": 1200, "height": 800}, reduced_motion="reduce")
    window.set_default_timeout(WAIT_MILLISECONDS)

    def open_app(address, route="", token=TOKEN):
        tab = window.new_page()
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        tab.on("request", lambda asked: asked.url.startswith(address) or faults.append(asked.url))
        tab.goto(f"{address}/?token={token}{route}")
        return tab

    yield open_app
    window.close()
    assert not faults


@pytest.fixture
def visit(serve, open_tab):
    return lambda folder, route="": open_tab(serve(folder), route)
