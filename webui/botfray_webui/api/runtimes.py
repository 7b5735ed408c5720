from django.http import HttpRequest
from ninja import Field, Router, Schema

from botfray_arena.bots.offers import runtime_offers
from botfray_webui.api.lists import Listing

router = Router(tags=["bots"])


class RuntimeOut(Schema):
    id: str = Field(description="For `runtime` in bot.toml.")
    title: str
    version: str = Field(description="As a worker reports it.")
    libraries: str
    suffixes: list[str]
    entries: list[str]
    build: str
    run: str
    bridge: bool = Field(description="The bot speaks JSON lines, and not gRPC.")
    problem: str = Field(description="Why no worker can run it now.")


@router.get("runtimes", response=Listing[RuntimeOut])
def list_runtimes(request: HttpRequest) -> object:
    """The languages that uploads may be in."""
    return {"items": runtime_offers()}
