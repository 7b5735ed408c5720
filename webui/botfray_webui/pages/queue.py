from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from botfray_arena.matches.overview import queue_overview


@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    return render(request, "botfray/queue.html", {"queue": queue_overview(request.user)})
