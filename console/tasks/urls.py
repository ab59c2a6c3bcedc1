from django.urls import path

from console.tasks import views

urlpatterns = [
    path("tasks", views.plans, name="plans"),
    path("tasks/<str:task_id>", views.task, name="task"),
    path("plans/<str:plan_id>", views.plan, name="plan"),
]
