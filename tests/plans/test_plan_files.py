import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.models import Topic
from core.problems import Refused
from plans.models import Plan
from plans.plan_files import InvalidPlan, parse_plan, read_plan_file
from tests.support.loop import confirm
from tests.support.plans import outside_task, plan, task

CHECK = {"id": "c", "text": "Long", "method": "check"}
TWO_FILES = [{"name": "a.md"}, {"name": "b.md"}]
BAD_PLANS = {
    "has no tasks": {"goal": "Nothing", "tasks": []},
    "Two tasks have the id guide": plan(task(), task()),
    "depends on ghost": plan(task(depends_on=["ghost"])),
    "guide → guide": plan(task(depends_on=["guide"])),
    "no capability boss.reasoning/v2": plan(task(capability="boss.reasoning/v2")),
    "tasks.0.colour": plan(task(colour="red")),
    "min_wrods": plan(task(criteria=[CHECK | {"expect": {"min_wrods": 3}}])),
    "needs an expect": plan(task(criteria=[CHECK])),
    "tasks.0.criteria": plan(task(criteria=[])),
    "must name its deliverable": plan(task(deliverables=TWO_FILES)),
    "b.md needs at least one": plan(
        task(deliverables=TWO_FILES, criteria=[{"id": "c", "text": "x", "deliverable": "a.md"}])
    ),
    "cannot deliver the type": plan(task(deliverables=[{"name": "a", "type": "code.change"}])),
    "writes text, not a.pdf": plan(task(deliverables=[{"name": "a.pdf"}])),
    "only on the queue": plan(task(queue="verify")),
    "at most 3600 seconds": plan(task(timeout_seconds=10**6)),
    "one execution and one review": plan(task(budget_tokens=100)),
    "add up to 20000": plan(task(budget_tokens=20_000), budget_tokens=10_000),
    "not cleared": plan(task(data_class="private")),
    "NUL": plan(task(title="a\0b")),
    "cannot be read": plan(sources={"s": "missing.txt"}),
    "was refused": plan(sources={"s": "file:///etc/passwd"}),
}


@pytest.mark.parametrize("cause", BAD_PLANS)
def test_a_bad_plan_is_refused_with_its_cause_and_stores_nothing(model, tmp_path, cause):
    with pytest.raises(Refused) as refused:
        confirm(BAD_PLANS[cause], tmp_path)

    assert cause in str(refused.value)
    assert not Plan.objects.exists()
    assert not Topic.objects.exists()


def test_a_child_takes_the_data_class_of_its_parent(model):
    with pytest.raises(InvalidPlan, match="Task child: its material is private"):
        confirm(plan(outside_task(data_class="private"), task("child", depends_on=["guide"])))


def test_outside_work_needs_no_model_to_be_planned(transactional_db):
    assert confirm(plan(outside_task())).tasks.get().status == "waiting_tool"
    with pytest.raises(InvalidPlan, match="boss channel add"):
        confirm(plan())


@pytest.mark.parametrize("kind", ["external.action", "database.change", "system.change"])
def test_an_outside_change_is_high_risk_with_no_tag(model, kind):
    confirmed = confirm(plan(outside_task(deliverables=[{"name": "receipt", "type": kind}])))

    assert confirmed.tasks.get().risk == "high"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_plan_file_reads_the_same_however_it_was_saved(encoding):
    content = plan(goal="为家里的存储服务器写一份简明的备份指南，说明异地副本和恢复演练")
    saved = json.dumps(content, ensure_ascii=False, indent=2).replace("\n", "\r\n")

    assert read_plan_file(saved.encode(encoding)) == parse_plan(content)


def test_a_syntax_error_names_its_line():
    with pytest.raises(InvalidPlan, match="Line 3"):
        read_plan_file(b'{\n"goal": "x",\n}')


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from([*task(), "depends_on", "budget_tokens", "risk_tags"]), values)
def test_any_value_in_a_task_is_refused_or_survives_being_stored(field, value):
    try:
        parsed = parse_plan(plan(task(**{field: value})))
    except InvalidPlan as invalid:
        assert field in str(invalid)
    else:
        assert (
            parse_plan(json.loads(json.dumps(parsed.as_json(), ensure_ascii=False).encode()))
            == parsed
        )
