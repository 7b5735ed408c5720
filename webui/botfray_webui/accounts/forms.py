"""django-allauth's forms, with the site's own words on them."""

from typing import Any, ClassVar

from allauth.account import forms as allauth_forms
from allauth.socialaccount import forms as provider_forms
from django import forms

_PASSWORD_HELP = "At least 8 characters, and not a common password."


class InSiteWords:
    """Gives each field its label and help from `words`, and drops its placeholder."""

    fields: dict[str, forms.Field]
    words: ClassVar[dict[str, tuple[str, str]]] = {
        "login": ("Username", ""),
        "username": ("Username", "Everyone sees it. Letters, digits, hyphens and underscores."),
        "email": ("Email address", ""),
        "remember": ("Keep me logged in", ""),
        "password": ("Password", ""),
        "oldpassword": ("Your present password", ""),
        "password1": ("New password", _PASSWORD_HELP),
        "password2": ("New password, again", ""),
    }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name, field in self.fields.items():
            field.label, field.help_text = self.words[name]
            field.label_suffix = ""
            field.widget.attrs.pop("placeholder", None)


class LoginForm(InSiteWords, allauth_forms.LoginForm):  # type: ignore[misc]
    pass


class SignupForm(InSiteWords, allauth_forms.SignupForm):  # type: ignore[misc]
    words = InSiteWords.words | {
        "email": (
            "Email address, if you like",
            "For resetting your password. Once confirmed, it also gets mail about events, "
            "each kind of which you can turn off.",
        ),
        "password1": ("Password", _PASSWORD_HELP),
        "password2": ("Password, again", ""),
    }


class ChooseNameForm(InSiteWords, provider_forms.SignupForm):  # type: ignore[misc]
    """Signs up somebody who has come from a provider, which gives their address."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        del self.fields["email"]


class ReauthenticateForm(InSiteWords, allauth_forms.ReauthenticateForm):  # type: ignore[misc]
    pass


class AddEmailForm(InSiteWords, allauth_forms.AddEmailForm):  # type: ignore[misc]
    pass


class ChangePasswordForm(InSiteWords, allauth_forms.ChangePasswordForm):  # type: ignore[misc]
    pass


class SetPasswordForm(InSiteWords, allauth_forms.SetPasswordForm):  # type: ignore[misc]
    pass
