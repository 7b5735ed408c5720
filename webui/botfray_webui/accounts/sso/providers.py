"""The providers that the operator has set up, and users' connections to them."""

from dataclasses import dataclass

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from botfray.errors import BotfrayError
from botfray_arena.accounts.invitations import signup_mode
from botfray_arena.models import User


@dataclass(frozen=True)
class Provider:
    id: str
    name: str
    address: str


def providers() -> dict[str, Provider]:
    """Returns the providers by their ids, in the order to show them."""
    apps = (each["APP"] for each in settings.SOCIALACCOUNT_PROVIDERS.values())
    found = (Provider(a["provider_id"], a["name"], a["settings"]["server_url"]) for a in apps)
    return {each.id: each for each in found}


def offer_providers(request: HttpRequest) -> dict[str, object]:
    """Gives every template `sso_providers`, `sso_domains` and `sso_admits`."""
    return {
        "sso_providers": providers().values(),
        "sso_domains": settings.BOTFRAY_SSO_DOMAINS,
        "sso_admits": SimpleLazyObject(domains_admit),
    }


def domains_admit() -> bool:
    """Returns whether a verified address in a listed domain stands in for an invitation."""
    return bool(settings.BOTFRAY_SSO_DOMAINS) and signup_mode() != "closed"


def is_in_listed_domain(email: str) -> bool:
    return email.rpartition("@")[2].lower() in settings.BOTFRAY_SSO_DOMAINS


def provider_of(connection: SocialAccount) -> Provider | None:
    """Returns the connection's provider, or None if the site no longer uses that server."""
    provider = providers().get(connection.provider)
    return (
        provider if provider and provider.address == connection.extra_data.get("server") else None
    )


def connected_providers(user: User) -> list[Provider]:
    """Returns the providers through which the user can log in."""
    theirs = {provider_of(each) for each in SocialAccount.objects.filter(user=user)}
    return [each for each in providers().values() if each in theirs]


@transaction.atomic
def disconnect(user: User, connection_id: int) -> None:
    """Removes one of the user's connections, if it is still there and is not their last way in."""
    user.lock()
    SocialAccount.objects.filter(user=user, pk=connection_id).delete()
    if not (user.has_usable_password() or connected_providers(user)):
        raise BotfrayError("That is your only way to log in. Set a password first.")
