from django.core.asgi import get_asgi_application

from botfray_webui.middleware.guards import limit_bodies

_site = get_asgi_application()

# These need Django's models.
from botfray_webui.api.live import with_live_streams  # noqa: E402
from botfray_webui.middleware.resent_forms import finish_posts  # noqa: E402

application = limit_bodies(with_live_streams(finish_posts(_site)))
