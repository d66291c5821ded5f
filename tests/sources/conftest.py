import pytest
from loopback.clock import Clock
from loopback.loc import LocServer

from foliolens.sources.web import client, loc_rules, pacing


@pytest.fixture(autouse=True)
def surroundings(monkeypatch, tmp_path, tmp_path_factory):
    """Each test works in its own folder, with its own rate-limit ledger, and retries without waiting."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FOLIOLENS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(client, "RETRY_WAITS_SECONDS", (0.0, 0.0))


@pytest.fixture
def clock(monkeypatch):
    """Waiting for a turn takes no real time."""
    monkeypatch.setattr(pacing, "time", made_up := Clock())
    monkeypatch.setattr(pacing, "_FORGOTTEN_AFTER_SECONDS", float("inf"))
    return made_up


@pytest.fixture
def server():
    with LocServer() as running:
        yield running


@pytest.fixture
def loc(server, monkeypatch):
    monkeypatch.setenv("FOLIOLENS_LOC_URL", server.url)
    monkeypatch.setattr(loc_rules, "SECONDS_APART", {"json": 1e-6, "image": 1e-6})
    return server
