from datetime import datetime
from functools import partial

from django.http import Http404, HttpRequest
from ninja import Field, Query, Router, Schema, Status

from botfray_arena.accounts import invitations
from botfray_arena.accounts.tokens import issue_token, revoke_token
from botfray_arena.events import notices
from botfray_arena.models import SignupInvitation
from botfray_arena.paging import page_of
from botfray_webui.accounts.adapter import invitation_link
from botfray_webui.accounts.passwords import password_reset_link
from botfray_webui.api.callers import TOKEN
from botfray_webui.api.lists import Listing, Paging, listing
from botfray_webui.requests import signed_in

router = Router(tags=["accounts"], auth=TOKEN)


class Me(Schema):
    name: str
    is_staff: bool


class TokenOut(Schema):
    id: int
    label: str
    hint: str
    created_at: datetime
    used_at: datetime | None


class TokenIn(Schema):
    label: str = Field(min_length=1, max_length=60)


class Secret(Schema):
    token: str = Field(description="Shown only this once.")


class NoticeOut(Schema):
    id: int
    text: str
    link: str


class InvitationIn(Schema):
    uses: int = Field(1, ge=1, le=invitations.MAX_USES)
    days: int = Field(14, ge=1, le=invitations.MAX_DAYS)


class InvitationOut(Schema):
    id: int
    url: str
    uses_left: int
    expires_at: datetime


class Link(Schema):
    url: str


@router.get("me", response=Me)
def me(request: HttpRequest) -> Me:
    """Says whose token this is."""
    user = signed_in(request)
    return Me(name=user.username, is_staff=user.is_staff)


@router.get("tokens", response=Listing[TokenOut])
def list_tokens(request: HttpRequest, paging: Query[Paging]) -> object:
    return page_of(signed_in(request).tokens.filter(revoked_at=None), paging.cursor, paging.limit)


@router.post("tokens", response={201: Secret})
def make_token(request: HttpRequest, payload: TokenIn) -> object:
    return Status(201, Secret(token=issue_token(signed_in(request), payload.label)))


@router.delete("tokens/{int:token_id}", response={204: None})
def delete_token(request: HttpRequest, token_id: int) -> object:
    if not revoke_token(signed_in(request), token_id):
        raise Http404("You have no such token.")
    return Status(204, None)


@router.get("notices", response=Listing[NoticeOut])
def list_notices(request: HttpRequest, paging: Query[Paging]) -> object:
    return page_of(signed_in(request).notices.all(), paging.cursor, paging.limit)


@router.delete("notices/{int:notice_id}", response={204: None})
def dismiss_notice(request: HttpRequest, notice_id: int) -> object:
    if not notices.dismiss_notice(signed_in(request), notice_id):
        raise Http404("You have no such notice.")
    return Status(204, None)


def _invitation(request: HttpRequest, made: SignupInvitation) -> InvitationOut:
    url = invitation_link(request, made)
    return InvitationOut(id=made.pk, url=url, uses_left=made.uses_left, expires_at=made.expires_at)


@router.get("invitations", response=Listing[InvitationOut])
def list_invitations(request: HttpRequest, paging: Query[Paging]) -> object:
    """Lists the invitations that can still be used. For staff only."""
    return listing(
        invitations.list_invitations(signed_in(request)), paging, partial(_invitation, request)
    )


@router.post("invitations", response={201: InvitationOut})
def make_invitation(request: HttpRequest, payload: InvitationIn) -> object:
    """Makes a link with which people can sign up. For staff only."""
    made = invitations.invite(signed_in(request), uses=payload.uses, days=payload.days)
    return Status(201, _invitation(request, made))


@router.delete("invitations/{int:invitation_id}", response={204: None})
def withdraw_invitation(request: HttpRequest, invitation_id: int) -> object:
    """Ends an invitation, so that nobody else can use it. For staff only."""
    invitations.revoke_invitation(signed_in(request), invitation_id)
    return Status(204, None)


@router.post("users/{name}/reset-link", response=Link)
def make_reset_link(request: HttpRequest, name: str) -> Link:
    """Makes a link with which that user can set a new password. For staff only."""
    return Link(url=password_reset_link(request, name))
