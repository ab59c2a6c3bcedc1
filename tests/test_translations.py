import gettext
import io
import re
import subprocess
import sys

import pytest
from django.utils import translation

from core.phrases import phrase, render
from core.problems import Conflict, NotFound
from core.transitions import move
from plans.models import Task
from tests.support.paths import ROOT
from verifiers.engine import verify_file
from verifiers.expectation import Expectation

CATALOGUE = ROOT / "locale/zh_Hans/LC_MESSAGES/django.po"
# Slots, commands, options and environment variables.
VERBATIM = re.compile(r"%\(\w+\)[.\d]*[a-z]|%%|`[^`]+`(?!`)|--[a-z][a-z-]+|BOSS_[A-Z_]+")


def output_of(*command):
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0, f"Run scripts/translate.\n{done.stderr.decode()}"
    return done.stdout


def messages_in(compiled):
    return gettext.GNUTranslations(io.BytesIO(compiled))._catalog


@pytest.fixture(scope="module")
def translated():
    return messages_in(output_of("msgfmt", "--check-format", "--output-file=-", CATALOGUE))


def test_every_message_in_the_source_is_translated(tmp_path):
    source = tmp_path / "django.pot"
    source.write_bytes(output_of(sys.executable, ROOT / "scripts/translate", "--extract"))
    # One message each from a template, a stored phrase, a finding and a limit.
    for known in ("Skip to the content", "The call was cancelled.", "No test ran.", "pixels"):
        assert f'msgid "{known}"' in source.read_text("utf-8")
    # It fails on a message that is missing, untranslated or fuzzy.
    output_of("msgcmp", "--no-fuzzy-matching", CATALOGUE, source)


def test_a_translation_keeps_every_slot_command_and_option(translated):
    pairs = [(key, chinese) for key, chinese in translated.items() if key and isinstance(key, str)]
    changed = [
        (english, chinese)
        for english, chinese in pairs
        if set(VERBATIM.findall(english)) != set(VERBATIM.findall(chinese))
    ]
    assert changed == []


def test_the_compiled_catalogue_matches_its_source(translated):
    assert messages_in(CATALOGUE.with_suffix(".mo").read_bytes()) == translated


def test_a_stored_status_is_read_in_the_language_of_the_reader():
    with translation.override("zh-hans"), pytest.raises(Conflict) as refused:
        move(Task(status="rejected"), "boss_review")
    with translation.override("en"):
        assert "“Rejected”, so it cannot become “In review”" in render(refused.value.reason)
    with translation.override("zh-hans"):
        assert "“已驳回”，不能变为“评审中”" in render(refused.value.reason)


def test_a_missing_record_is_named_in_chinese(db):
    with pytest.raises(NotFound) as missing:
        Task.find("x")
    with translation.override("zh-hans"):
        assert render(missing.value.reason) == "找不到 ID 为 x 的任务。"


def test_a_finding_names_its_unit_in_both_languages(tmp_path):
    (path := tmp_path / "note.md").write_text("Three short words")
    (found,) = verify_file(path, {"long": Expectation(min_words=9)}, name=path.name).findings
    assert found.message == "Too few words: 3, and at least 9 are required."
    with translation.override("zh-hans"):
        assert render(found.as_json()) == "字数不足：实际为 3，至少需要 9。"


def test_a_list_is_punctuated_as_its_language_asks():
    choices = phrase("Choose one of: %(all)s.", all=["a", "b"])
    with translation.override("en"):
        assert render(choices) == "Choose one of: a, b."
    with translation.override("zh-hans"):
        assert render(choices) == "请从这些中选择：a、b。"
