import pytest


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow suites")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--all"):
        return
    for item in items:
        if item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.skip(reason="slow: run with --all"))
