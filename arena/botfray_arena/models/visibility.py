"""The one rule of who sees what belongs to a contest. Each `visible_to` is built from it.

Everybody sees the open site and public contests. A private contest is seen by its members, its
organisers and staff. To anybody else it does not exist, so whatever belongs to it answers 404.
"""

from typing import Any

from django.apps import apps
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

Viewer = AbstractBaseUser | AnonymousUser


def _rows(model: str) -> QuerySet[Any]:
    # The models import this module, so it finds them by name.
    rows: QuerySet[Any] = apps.get_model("arena", model)._default_manager.order_by()
    return rows


def organised_contests(user: Viewer) -> QuerySet[Any, int]:
    """Returns the ids of the contests that the user organises."""
    own = _rows("Membership").filter(user=user.pk or 0, account__kind="organisers")
    return own.values_list("account__contest", flat=True)


def joined_contests(user: Viewer) -> QuerySet[Any, int]:
    """Returns the ids of the contests of which the user is a member."""
    own = _rows("Member").filter(user=user.pk or 0, status="joined")
    return own.values_list("contest", flat=True)


def is_visible_contest(user: Viewer, field: str = "pk") -> Q:
    """Returns the condition that `field` holds the id of a contest which the user may see."""
    if getattr(user, "is_staff", False):
        return Q()
    visible = Q(visibility="public")
    if user.pk:
        visible |= Q(pk__in=joined_contests(user)) | Q(pk__in=organised_contests(user))
    return Q(**{f"{field}__in": _rows("Contest").filter(visible).values("pk")})


def in_visible_contest(user: Viewer, field: str = "contest") -> Q:
    """Returns the condition that a row is of the open site, or of a contest that the user sees."""
    visible = is_visible_contest(user, field)
    return visible and Q(**{f"{field}__isnull": True}) | visible
