"""The site's name and address, for messages that are made with no request at hand."""

import os

from django.conf import settings

from botfray_arena.models import SiteSettings

USUAL_NAME = "Botfray"
# `botfray-server up` puts the address that it listens on here, for its roles.
LOCAL_URL_VARIABLE = "BOTFRAY_LOCAL_URL"


def site_name() -> str:
    return SiteSettings.objects.values_list("name", flat=True).first() or USUAL_NAME


def absolute_url(path: str) -> str:
    """Returns the whole address of a path on this site.

    A site with no public address answers only on its own machine, so its links lead there.
    """
    local = os.environ.get(LOCAL_URL_VARIABLE, "http://localhost:8000")
    return f"{settings.BOTFRAY_PUBLIC_URL or local}{path}"
