"""Each is under topics/<topic_id>/."""

from django.urls import path

from console.work import amending, delivering, plan_actions, task_actions

urlpatterns = [
    path("drafts/<str:draft_id>/confirm", plan_actions.confirm, name="confirm-draft"),
    path("drafts/<str:draft_id>/replace", plan_actions.replace, name="replace-draft"),
    path("plans/<str:plan_id>/cancel", plan_actions.cancel, name="cancel-plan"),
    path("plans/<str:plan_id>/replan", plan_actions.replan, name="replan"),
    path("plans/<str:plan_id>/run-again", plan_actions.run_again, name="run-again"),
    path("tasks/<str:task_id>/amend", amending.amend),
    path("tasks/<str:task_id>/deliver", delivering.take_delivery),
    path("tasks/<str:task_id>/<slug:action>", task_actions.act, name="act"),
]
