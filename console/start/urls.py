from django.urls import path

from console.start import channel_form, views

urlpatterns = [
    path("start", views.start, name="start"),
    path("start/trial", views.trial, name="trial"),
    path("channels/new", channel_form.add, name="add-channel"),
    path("channels/models", channel_form.list_models, name="list-models"),
    path("channels/<str:channel_id>", channel_form.change, name="change-channel"),
]
