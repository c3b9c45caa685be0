import pytest

from formats.cat_files import Desk


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
