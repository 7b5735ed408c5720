"""The addresses under /accounts/. Ours come first, since some wrap django-allauth's."""

from django.urls import include, path

from botfray_webui.pages import accounts

urlpatterns = [
    path("delete/", accounts.delete, name="delete-account"),
    path("email/", accounts.email_addresses),
    path("logo", accounts.logo, name="site-logo"),
    path("password/reset/", accounts.forgot_password, name="account_reset_password"),
    path("", include("allauth.urls")),
]
