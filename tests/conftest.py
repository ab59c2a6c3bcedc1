import shutil

import dj_database_url
import pytest
from django.conf import settings
from django.db import connection
from django.db.models.signals import post_migrate

from tests.support.browser import chromium, open_page
from tests.support.model_server import ModelServer
from tests.support.plans import Script
from tests.support.processes import Boss
from tests.support.servers import Postgres, Redis


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow suites")


def pytest_sessionstart():
    # The owner is a superuser, so remaking every permission after each test only takes time.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")


def uses_the_orm(item):
    """The run on PostgreSQL repeats only these."""
    return item.get_closest_marker("django_db") or {"db", "transactional_db"} & {*item.fixturenames}


def pytest_collection_modifyitems(config, items):
    if connection.vendor == "postgresql":
        items[:] = filter(uses_the_orm, items)
    if config.getoption("--all"):
        return
    for item in items:
        if item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.skip(reason="slow: run with --all"))


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    """Under BOSS_TEST_DATABASE=postgresql, point the ORM at this process's own server."""
    if connection.vendor == "postgresql":
        server = dj_database_url.parse(request.getfixturevalue("postgres").url())
        settings.DATABASES["default"]["PORT"] = connection.settings_dict["PORT"] = server["PORT"]


@pytest.fixture(autouse=True)
def children_share_the_database(request, monkeypatch):
    """A process that the product starts, such as the watchdog, finds it in the environment."""
    if connection.vendor == "postgresql":
        request.getfixturevalue("django_db_setup")
        where = "{USER}@{HOST}:{PORT}/{NAME}".format(**connection.settings_dict)
        monkeypatch.setenv("BOSS_DATABASE_URL", f"postgresql://{where}")


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("migrated")
    Boss(folder / "home", folder)("token", "list")
    return folder / "home"


@pytest.fixture
def boss(migrated_home, tmp_path):
    """The `boss` command on an empty, migrated data folder. It works in `tmp_path`."""
    shutil.copytree(migrated_home, tmp_path / "home")
    with Boss(tmp_path / "home", tmp_path) as runner:
        yield runner


@pytest.fixture
def server(boss):
    """A running `boss up`, with `.url` and `.link`."""
    return boss.up()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture
def redis_server():
    with Redis() as running:
        yield running


@pytest.fixture(scope="session")
def migrated_database(postgres, tmp_path_factory):
    folder, url = tmp_path_factory.mktemp("template"), postgres.new_database()
    Boss(folder / "home", folder, BOSS_DATABASE_URL=url)("token", "list")
    return url.rpartition("/")[2]


@pytest.fixture
def scaled_boss(postgres, migrated_database, redis_server, tmp_path):
    """Like `boss`, on an empty PostgreSQL database and Redis."""
    database = postgres.new_database(template=migrated_database)
    env = {"BOSS_DATABASE_URL": database, "BOSS_REDIS_URL": redis_server.url}
    with Boss(tmp_path / "scaled", tmp_path, **env) as runner:
        yield runner


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    with open_page(browser) as opened:
        yield opened
        assert opened.errors == []


@pytest.fixture
def model(transactional_db):
    """A trusted default channel, whose `script` plans, writes and reviews honestly."""
    with ModelServer(Script()) as server:
        server.default = server.channel()
        yield server
