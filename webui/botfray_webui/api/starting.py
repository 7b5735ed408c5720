"""What a new author downloads: the client, and a starter."""

from io import BytesIO

from django.http import FileResponse, HttpRequest
from ninja import Field, Router, Schema

from botfray.bundles.manifest import MAX_NAME_LENGTH
from botfray.bundles.runtimes import runtime_id
from botfray.errors import UsageError
from botfray.starters import starter_files
from botfray_arena.errors import NotFoundError
from botfray_arena.files import zip_bytes
from botfray_arena.site_games import offered_game
from botfray_webui.api.openapi import sends_file
from botfray_webui.client.serving import client_url

router = Router(tags=["getting started"])


class ClientOut(Schema):
    url: str = Field(description="An argument for `pip install`.")


@router.get("client", response=ClientOut)
def get_client(request: HttpRequest) -> ClientOut:
    """Says where to install the `botfray` command from, with this site's rules and games."""
    return ClientOut(url=client_url(request))


@router.get(
    "starters/{game}/{lang}", url_name="starter", openapi_extra=sends_file("application/zip")
)
def get_starter(request: HttpRequest, game: str, lang: str) -> FileResponse:
    """Sends a working bot as a zip, which can be uploaded as it is."""
    try:
        rules, language = offered_game(game), runtime_id(lang)
        name = f"{rules.id}-{language}"[:MAX_NAME_LENGTH].strip("-")
        files = starter_files(rules, language, name)
    except UsageError as error:
        raise NotFoundError(str(error)) from None
    archive = zip_bytes({path: text.encode() for path, text in files.items()})
    return FileResponse(BytesIO(archive), as_attachment=True, filename=f"{name}.zip")
