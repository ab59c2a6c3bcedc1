import shutil
import sys

import pytest

from tests.ops.receiver import Receiver
from tests.support.processes import Boss


@pytest.fixture(scope="session")
def full_home(tmp_path_factory):
    """A data folder with every kind of record, and its backup beside it."""
    folder = tmp_path_factory.mktemp("full")
    Boss(folder / "home", folder, [sys.executable, "-m", "tests.support.every_record"])("home")
    Boss(folder / "home", folder)("backup", "backup.zip")
    return folder / "home"


@pytest.fixture
def full_boss(full_home, tmp_path):
    shutil.copytree(full_home, tmp_path / "home", ignore=shutil.ignore_patterns("run"))
    with Boss(tmp_path / "home", tmp_path) as runner:
        yield runner


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running
