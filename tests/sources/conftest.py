import pytest
from loopback.loc import LocServer

from foliolens.sources.remote.web import client, pacing


@pytest.fixture(autouse=True)
def surroundings(monkeypatch, tmp_path, tmp_path_factory):
    """Each test works in its own folder, with its own rate-limit ledger, and retries without waiting."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FOLIOLENS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(client, "RETRY_WAITS_SECONDS", (0.0, 0.0))


@pytest.fixture
def server():
    with LocServer() as running:
        yield running


@pytest.fixture
def loc(server, monkeypatch):
    monkeypatch.setenv("FOLIOLENS_LOC_URL", server.url)
    monkeypatch.setattr(pacing, "SECONDS_APART", {"json": 0.0, "image": 0.0})
    return server
