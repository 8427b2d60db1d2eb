import pytest

from tests.support.legal_pages import Sheets


@pytest.fixture
def sheets(tmp_path):
    return Sheets(tmp_path)
