from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from botfray.bundles.building import BUILD_CPU_SECONDS, BUILD_MEMORY_MB
from botfray.starters import LANGUAGES
from botfray_arena.bots.availability import online_gateway
from botfray_arena.bots.offers import runtime_offers


@require_safe
def runtime_list(request: HttpRequest) -> HttpResponse:
    context = {
        "runtimes": runtime_offers(),
        "starters": LANGUAGES,
        "has_gateway": online_gateway() is not None,
        "build_seconds": BUILD_CPU_SECONDS,
        "build_mb": BUILD_MEMORY_MB,
    }
    return render(request, "botfray/runtimes.html", context)
