import pytest

from sandbox.chromium import ChromiumMissing, _playwright_location, find_chromium


def program(path):
    path.write_text("#!/bin/sh\n")
    path.chmod(0o755)
    return path


@pytest.fixture(autouse=True)
def bare_machine(monkeypatch, tmp_path):
    monkeypatch.delenv("BOSS_CHROMIUM", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    yield
    _playwright_location.cache_clear()


def test_the_setting_wins_over_the_path(monkeypatch, tmp_path):
    on_path = program(tmp_path / "chromium")
    assert find_chromium() == on_path
    monkeypatch.setenv("BOSS_CHROMIUM", str(program(tmp_path / "mine")))
    assert find_chromium() == tmp_path / "mine"


def test_a_wrong_setting_is_an_error_not_a_fallback(monkeypatch, tmp_path):
    program(tmp_path / "chromium")
    monkeypatch.setenv("BOSS_CHROMIUM", str(tmp_path / "typo"))
    with pytest.raises(ChromiumMissing, match=r"BOSS_CHROMIUM.*typo"):
        find_chromium()


def test_a_missing_browser_says_how_to_install_one():
    with pytest.raises(ChromiumMissing, match="playwright install --with-deps chromium"):
        find_chromium()
