from django.urls import path

from console.deliverables import views

urlpatterns = [
    path("deliverables", views.index, name="deliverables"),
    path("deliverables/<str:deliverable_id>", views.detail, name="deliverable"),
    path("deliverables/<str:deliverable_id>/preview", views.preview, name="preview"),
    path("deliverables/<str:deliverable_id>/download", views.download, name="download"),
    path("deliverables/<str:deliverable_id>/diff/<str:other_id>", views.diff, name="diff"),
    path("deliverables/<str:deliverable_id>/rollback", views.rollback, name="rollback"),
    path("evidence/<str:evidence_id>", views.evidence, name="evidence"),
]
