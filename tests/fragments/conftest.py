import pytest

from foliolens.synthetic.fragments import plate


@pytest.fixture(scope="session")
def black_plate():
    return plate(0)
