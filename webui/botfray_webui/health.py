"""What probes and scrapers ask for."""

from functools import cache

from django.db import Error as DatabaseError
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpRequest, HttpResponse

from botfray_arena.models import Ladder
from botfray_webui.metrics import metrics
from botfray_webui.middleware import Handler


def alive(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


def ready(request: HttpRequest) -> HttpResponse:
    """The site needs its database, and can do without the broker and the storage."""
    try:
        is_migrated = _migrations() <= MigrationRecorder(connection).applied_migrations().keys()
        problem = "" if is_migrated and Ladder.objects.exists() else "not prepared"
    except DatabaseError:
        problem = "no database"
    return HttpResponse(f"{problem or 'ok'}\n", "text/plain", status=503 if problem else 200)


@cache
def _migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())


PROBES: dict[str, Handler] = {"/healthz": alive, "/readyz": ready, "/metrics": metrics}


def answer_probes(get_response: Handler) -> Handler:
    """Middleware. Probes come by plain HTTP to a pod's own address, which Django would refuse."""
    return lambda request: PROBES.get(request.path, get_response)(request)
