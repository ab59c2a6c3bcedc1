from plans.models.plan import Draft, Plan, PlanContract
from plans.models.task import Criterion, Dependency, Run, Task

__all__ = ["Criterion", "Dependency", "Draft", "Plan", "PlanContract", "Run", "Task"]
