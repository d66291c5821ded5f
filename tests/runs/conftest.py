import pytest


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder, with room beside it."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"
