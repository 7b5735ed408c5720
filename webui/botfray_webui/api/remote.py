from urllib.parse import urlsplit

from django.conf import settings
from django.http import Http404, HttpRequest
from ninja import Field, Router, Schema

from botfray import wire
from botfray.remote.address import GatewayAddress
from botfray_arena.bots.availability import online_gateway
from botfray_arena.bots.remote import announce_leaving, register_remote
from botfray_webui.api.bots import VersionOut, version_out
from botfray_webui.api.callers import TOKEN
from botfray_webui.requests import signed_in, site_address

router = Router(tags=["remote bots"])


class GatewayOut(Schema):
    url: str = Field(description="grpcs://HOST:PORT with TLS, or grpc://HOST:PORT without.")
    protocol_version: int
    matches_at_once: int = Field(description="The most for one bot.")


class RemoteBotIn(Schema):
    name: str = Field(max_length=100)
    game: str = Field(max_length=100)
    variants: list[str] = Field([], max_length=50, description="Team variants are left out.")
    new_version: bool = Field(False, description="Even if the latest version would do.")
    team: str = Field("", max_length=100, description="A team of yours, to own it.")


class LeavingOut(Schema):
    ladder_matches: int = Field(description="Queued or running. Leaving now would forfeit them.")


@router.get("gateway", response=GatewayOut)
def get_gateway(request: HttpRequest) -> GatewayOut:
    """Gives the address that remote bots connect to."""
    gateway = online_gateway()
    if gateway is None:
        raise Http404("This site's gateway is not running, so remote bots cannot connect now.")
    host = urlsplit(site_address(request)).hostname or ""
    return GatewayOut(
        url=settings.BOTFRAY_GATEWAY_URL
        or str(GatewayAddress(host, gateway.port, gateway.has_tls)),
        protocol_version=wire.PROTOCOL_VERSION,
        matches_at_once=settings.BOTFRAY_REMOTE_MATCHES,
    )


@router.post("bots/remote", response=VersionOut, auth=TOKEN)
def register(request: HttpRequest, payload: RemoteBotIn) -> VersionOut:
    """Gives the version to name in the gateway's Hello, and makes it if need be."""
    return version_out(request, register_remote(signed_in(request), **payload.model_dump()))


@router.post("versions/{int:version_id}/leaving", response=LeavingOut, auth=TOKEN)
def leave(request: HttpRequest, version_id: int) -> LeavingOut:
    """Stops pairing a remote bot for 10 s. Repeat it until no match is left, and disconnect."""
    return LeavingOut(ladder_matches=announce_leaving(signed_in(request), version_id))
