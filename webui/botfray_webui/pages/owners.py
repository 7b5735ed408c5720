"""The field in which a user says whom a bot is for: themselves, a team or a contest."""

from django import forms
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, QueryDict

from botfray_arena.accounts.teams import acting_account
from botfray_arena.models import Account, Contest, User


def add_owner_field(form: forms.Form, user: User | AnonymousUser, query: QueryDict) -> None:
    """Puts the field first in the form, if the user has a choice. `?owner=` presets it."""
    contests = list(Contest.objects.involving(user).order_by("-pk"))
    teams = Account.objects.of(user).filter(kind=Account.Kind.TEAM, contest=None)
    choices = {
        f"contest:{each.slug}": f"The contest {each}" + " (past its deadline)" * each.is_closed
        for each in contests
    }
    choices |= {f"team:{each.name}": f"The team {each.title}" for each in teams}
    # A form that names a contest which its user has left since must not go to the open site.
    if not (choices or form.data.get("owner")):
        return
    choices["me"] = "Myself, on the open site"
    # With no default, nobody misses a deadline by leaving the field as it was.
    must_choose = any(not each.is_closed for each in contests)
    field = forms.ChoiceField(
        label="For",
        choices={"": "Choose\u2026"} | choices if must_choose else choices,
        initial=query.get("owner") or ("" if must_choose else "me"),
        required=must_choose,
        error_messages={"invalid_choice": "You are not a member of that. Choose again."},
    )
    form.fields = {"owner": field, **form.fields}


def chosen_owner(form: forms.Form, user: User) -> Account:
    """Returns the account that a valid form names, and takes the field out of its values."""
    kind, _, name = form.cleaned_data.pop("owner", "").partition(":")
    return acting_account(user, **({kind: name} if name else {}))


def named_contest(request: HttpRequest) -> Contest | None:
    """Returns the user's contest that `?owner=` names, for a page to show its commands."""
    kind, _, slug = request.GET.get("owner", "").partition(":")
    own = Contest.objects.involving(request.user)
    return own.filter(slug=slug).first() if kind == "contest" else None
