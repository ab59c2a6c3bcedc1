from console.deferred import deferred

_COUNCIL = "councils/<str:council_id>"
_STATEMENT = f"{_COUNCIL}/statements/<str:statement_id>"
urlpatterns = [
    deferred("councils", "councils.views.listing", "councils"),
    deferred("councils/new", "councils.form.convene", "new-council"),
    deferred("councils/seating", "councils.form.preview", "seating"),
    deferred(_COUNCIL, "councils.views.show", "council"),
    deferred(f"{_COUNCIL}/report", "councils.views.report", "council-report"),
    deferred(f"{_COUNCIL}/files/<str:name>", "councils.views.download", "council-file"),
    deferred(_STATEMENT, "councils.views.statement", "statement"),
    deferred(f"{_STATEMENT}/<int:number>/<str:name>", "councils.views.snapshot", "snapshot"),
]
