from django.core.asgi import get_asgi_application

from botfray_webui.body_limit import limit_bodies

_site = get_asgi_application()

from botfray_webui.live import with_live_streams  # noqa: E402 (it needs Django's models)

application = limit_bodies(with_live_streams(_site))
