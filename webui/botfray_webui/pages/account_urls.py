"""The addresses under /accounts/. Ours come first, since some wrap django-allauth's."""

from django.urls import include, path

from botfray_webui.accounts.sso import views as sso
from botfray_webui.pages import accounts

urlpatterns = [
    path("delete/", accounts.delete, name="delete-account"),
    path("email/", accounts.email_addresses),
    path("logo", accounts.logo, name="site-logo"),
    path("password/reset/", accounts.forgot_password, name="account_reset_password"),
    path("reauthenticate/", sso.reauthenticate),
    # django-allauth looks these up by its own names. Its other routes for providers are left out.
    path("sso/", sso.connections, name="socialaccount_connections"),
    path("sso/signup/", sso.choose_name, name="socialaccount_signup"),
    path("sso/github/callback/", sso.callback, {"provider_id": "github"}, name="github_callback"),
    path("sso/<provider_id>/callback/", sso.callback, name="openid_connect_callback"),
    path("sso/<provider_id>/", sso.start, name="sso-start"),
    path("", include("allauth.account.urls")),
]
