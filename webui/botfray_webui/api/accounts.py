from django.http import HttpRequest
from ninja import Router, Schema

from botfray_webui.api.callers import TOKEN
from botfray_webui.pages.requests import signed_in

router = Router(tags=["accounts"])


class Me(Schema):
    name: str
    is_staff: bool


@router.get("me", response=Me, auth=TOKEN)
def me(request: HttpRequest) -> Me:
    """Whose token this is."""
    user = signed_in(request)
    return Me(name=user.username, is_staff=user.is_staff)
