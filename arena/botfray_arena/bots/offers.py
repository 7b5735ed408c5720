"""The runtimes that this site offers, as its workers have found them."""

from botfray.bundles.runtimes import runtimes
from botfray_arena.bots.availability import missing_runtimes
from botfray_arena.models import Worker


def runtime_offers() -> list[dict[str, object]]:
    versions: dict[str, str] = {}
    for found in Worker.objects.online().values_list("runtimes", flat=True):
        versions |= found
    missing = missing_runtimes()
    return [
        runtime.model_dump(include={"title", "libraries", "suffixes", "entries", "bridge"})
        | {
            "id": name,
            "version": versions.get(name, ""),
            "build": " ".join(runtime.build),
            "run": " ".join(runtime.run),
            "problem": missing.get(name, ""),
        }
        for name, runtime in runtimes().items()
    ]
