from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real documents, which is not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("no real documents in ../shared/data")
    return SHARED_DATA
