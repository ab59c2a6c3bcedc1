from django.urls import path

from console.access import views

urlpatterns = [
    path("login", views.by_password, name="sign-in"),
    path("login/<str:secret>", views.by_link, name="link"),
    path("logout", views.sign_out, name="sign-out"),
    path("password", views.password, name="password"),
]
