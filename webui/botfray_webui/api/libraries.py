"""The site's terms for Python libraries, which `botfray check` follows."""

from django.conf import settings
from django.http import HttpRequest
from ninja import Router

from botfray.libraries.provided import SiteLibraries

router = Router(tags=["bots"])


@router.get("libraries", response=SiteLibraries)
def show_libraries(request: HttpRequest) -> SiteLibraries:
    """Says whether the site installs libraries, for which Python, and which every bot has."""
    return SiteLibraries.here(
        installs=settings.BOTFRAY_LIBRARIES, max_mb=settings.BOTFRAY_LIBRARIES_MB
    )
