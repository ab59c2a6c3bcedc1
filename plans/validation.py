"""Whether a plan may run. Each error is specific enough for a person or a model to fix."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from conversations.models import Source
from core.models import DataClass
from core.phrases import Phrase, phrase
from gateway.budgets import PROFILES
from plans.capability import Capability, Catalogue
from plans.contract import CriterionSpec, PlanSpec, TaskSpec
from plans.estimates import least_tokens
from plans.setup import Setup


def plan_errors(
    plan: PlanSpec, sources: Mapping[str, Source], catalogue: Catalogue, setup: Setup
) -> list[Phrase]:
    # The later rules walk the graph, so it must be sound first.
    if errors := list(_graph_errors(plan, sources)):
        return errors
    classes = data_classes(plan, sources)
    used = {task.capability for task in plan.tasks} & set(catalogue)
    unavailable = {name: catalogue[name].unavailable_reason() for name in used}
    for task in plan.tasks:
        found = list(_criteria_errors(task))
        if (capability := catalogue.get(task.capability)) is None:
            found.append(
                phrase(
                    "there is no capability %(name)s. Use one of: %(known)s.",
                    name=task.capability,
                    known=list(catalogue),
                )
            )
        elif why := unavailable[capability.id]:
            found.append(phrase("%(name)s is unavailable. %(why)s", name=capability.id, why=why))
        else:
            found += _capability_errors(task, capability, setup)
            found += _data_class_errors(classes[task.id], capability, setup)
            found += capability.rule(task, {key: sources[key] for key in task.sources})
        found += _task_budget_errors(task, setup)
        errors += [phrase("Task %(id)s: %(error)s", id=task.id, error=each) for each in found]
    return errors + list(_plan_budget_errors(plan))


def in_order(plan: PlanSpec) -> list[TaskSpec]:
    """Parents before their children."""
    tasks = {task.id: task for task in plan.tasks}
    graph = TopologicalSorter({task.id: task.depends_on for task in plan.tasks})
    return [tasks[key] for key in graph.static_order()]


def data_classes(plan: PlanSpec, sources: Mapping[str, Source]) -> dict[str, str]:
    """A task takes the highest class among its inputs, and its own can only raise that."""
    classes: dict[str, str] = {}
    for task in in_order(plan):
        classes[task.id] = DataClass.highest(
            [
                task.data_class or DataClass.INTERNAL,
                *(classes[parent] for parent in task.depends_on),
                *(sources[key].data_class for key in task.sources),
            ]
        )
    return classes


def _graph_errors(plan: PlanSpec, sources: Mapping[str, Source]) -> Iterator[Phrase]:
    if not plan.tasks:
        yield phrase("The plan has no tasks.")
    for key in _repeated(task.id for task in plan.tasks):
        yield phrase("Two tasks have the id %(id)s; each needs its own.", id=key)
    known = {task.id for task in plan.tasks}
    for task in plan.tasks:
        for key in sorted(set(task.depends_on) - known):
            yield phrase(
                "Task %(id)s depends on %(parent)s, which is not a task of this plan.",
                id=task.id,
                parent=key,
            )
        for key in sorted(set(task.sources) - set(sources)):
            yield phrase(
                "Task %(id)s reads the source %(source)s, which the owner did not give.",
                id=task.id,
                source=key,
            )
    try:
        TopologicalSorter({task.id: task.depends_on for task in plan.tasks}).prepare()
    except CycleError as error:
        yield phrase(
            "These tasks depend on each other in a cycle: %(cycle)s. Remove one dependency.",
            cycle=" → ".join(error.args[1][:20]),
        )


def _criteria_errors(task: TaskSpec) -> Iterator[Phrase]:
    names = [deliverable.name for deliverable in task.deliverables]
    for name in _repeated(name.casefold() for name in names):
        yield phrase("two deliverables are named %(name)s.", name=name)
    for key in _repeated(criterion.id for criterion in task.criteria):
        yield phrase("two criteria have the id %(id)s.", id=key)
    for criterion in task.criteria:
        if (criterion.deliverable or len(names) > 1) and criterion.deliverable not in names:
            yield phrase(
                "the criterion %(id)s must name its deliverable, one of: %(names)s.",
                id=criterion.id,
                names=names,
            )
        yield from method_errors(criterion)
    for name in sorted(set(names) - {task.deliverable_of(each) for each in task.criteria}):
        yield phrase("the deliverable %(name)s needs at least one criterion.", name=name)


def method_errors(criterion: CriterionSpec) -> Iterator[Phrase]:
    asks = bool(criterion.expect and criterion.expect.asked())
    if criterion.method in ("check", "mixed") and not asks:
        yield phrase(
            "the criterion %(id)s is checked by code, so it needs an expect, such as min_words. "
            "If code cannot judge it, use the method review.",
            id=criterion.id,
        )


def _capability_errors(task: TaskSpec, capability: Capability, setup: Setup) -> Iterator[Phrase]:
    for deliverable in task.deliverables:
        if deliverable.type not in capability.deliverable_types:
            yield phrase(
                "%(name)s cannot deliver the type %(type)s, only: %(types)s.",
                name=capability.id,
                type=deliverable.type,
                types=list(capability.deliverable_types),
            )
    if task.queue not in (None, capability.queue):
        yield phrase(
            "%(name)s runs only on the queue %(queue)s.", name=capability.id, queue=capability.queue
        )
    if (task.timeout_seconds or 0) > capability.max_seconds:
        yield phrase(
            "the time-out of %(name)s can be at most %(seconds)s seconds.",
            name=capability.id,
            seconds=capability.max_seconds,
        )
    if capability.queue == "models" and setup.worker is None:
        yield phrase("it needs a model. Add one with `boss channel add`, or use --local.")


def _data_class_errors(data_class: str, capability: Capability, setup: Setup) -> Iterator[Phrase]:
    if data_class not in capability.data_classes:
        yield phrase(
            "%(name)s does not take %(class)s material.",
            name=capability.id,
            **{"class": data_class},
        )
    worker = setup.worker if capability.queue == "models" else None
    if data_class == DataClass.PRIVATE and worker and not worker.cleared_for_private:
        yield phrase(
            "its material is private, and the channel %(channel)s is not cleared for that. "
            "Clear it, or choose another worker.",
            channel=worker.name,
        )


def _task_budget_errors(task: TaskSpec, setup: Setup) -> Iterator[Phrase]:
    cap = PROFILES[setup.profile].per_task
    if task.budget_tokens and cap and task.budget_tokens > cap:
        yield phrase(
            "its budget is above the %(cap)s tokens that the profile %(profile)s allows a task.",
            cap=cap,
            profile=setup.profile,
        )
    if (budget := task.budget_tokens or cap) and budget < (least := least_tokens(task)):
        yield phrase(
            "a budget of %(budget)s tokens does not cover one execution and one review. "
            "It needs at least %(least)s.",
            budget=budget,
            least=least,
        )


def _plan_budget_errors(plan: PlanSpec) -> Iterator[Phrase]:
    if plan.budget_tokens:
        needed = sum(task.budget_tokens or least_tokens(task) for task in plan.tasks)
        if needed > plan.budget_tokens:
            yield phrase(
                "The tasks' budgets add up to %(needed)s tokens, but the plan's is %(budget)s.",
                needed=needed,
                budget=plan.budget_tokens,
            )


def _repeated(values: Iterable[str]) -> list[str]:
    return [value for value, count in Counter(values).items() if count > 1]
