"""The registry of workers: which are online, and what each of them can run."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import AnonymousUser
from django.db.models import Sum
from django.utils import timezone

from botfray import games
from botfray.bundles.runtimes import runtimes
from botfray_arena.models import User, Worker


@dataclass(frozen=True)
class OnlineWorker:
    name: str
    slots: int
    runs_uploads: bool


def report_worker(name: str, slots: int, upload_problem: str, **installed: object) -> None:
    """Records a worker's heartbeat, with its `games`, `runtimes` and `missing_runtimes`.

    By default it has the games that this process has.
    """
    facts = {"slots": slots, "upload_problem": upload_problem, "seen_at": timezone.now()}
    Worker.objects.update_or_create(name=name, defaults={"games": games.IDS} | facts | installed)


def forget_worker(name: str) -> None:
    Worker.objects.filter(name=name).delete()


def forget_silent_workers() -> None:
    """Deletes the rows of workers that have sent no heartbeat for an hour."""
    silent = Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(hours=1))
    if silent.exists():
        silent.delete()


def online_workers(user: User | AnonymousUser) -> list[OnlineWorker]:
    """Returns the workers that are online. Their names are host names, so only staff get them."""
    return [
        OnlineWorker(
            name=worker.name if user.is_staff else f"Worker {number}",
            slots=worker.slots,
            runs_uploads=not worker.upload_problem,
        )
        for number, worker in enumerate(Worker.objects.online().order_by("name"), 1)
    ]


def worker_slots() -> int:
    """Returns how many matches the online workers can play at once."""
    return Worker.objects.online().aggregate(slots=Sum("slots"))["slots"] or 0


def upload_problem() -> str:
    """Returns why no online worker can run uploaded bots.

    It is empty if one can, or none is online.
    """
    problems = list(Worker.objects.online().values_list("upload_problem", flat=True))
    return problems[0] if problems and all(problems) else ""


def playable(ids: Iterable[str]) -> list[str]:
    """Returns those of the games that an online worker has."""
    reports = list(Worker.objects.online().values_list("games", flat=True))
    return [game for game in ids if any(game in each for each in reports)]


def missing_runtimes() -> dict[str, str]:
    """Returns the runtimes that every online worker lacks, each with advice on installing it."""
    lacks = list(Worker.objects.online().values_list("missing_runtimes", flat=True))
    first = lacks[0] if lacks else {}
    return {name: why for name, why in first.items() if all(name in each for each in lacks)}


def describe_runtimes() -> list[dict[str, object]]:
    """Describes each runtime, with the version that workers have or why they lack it."""
    versions: dict[str, str] = {}
    for found in Worker.objects.online().values_list("runtimes", flat=True):
        versions |= found
    missing = missing_runtimes()
    return [
        runtime.model_dump(include={"title", "libraries", "suffixes", "entries", "bridge"})
        | {
            "id": name,
            "version": versions.get(name, ""),
            "build": runtime.build_summary or runtime.example(runtime.build),
            "run": runtime.example(runtime.run),
            "projects": runtime.projects,
            "problem": missing.get(name, ""),
        }
        for name, runtime in runtimes().items()
    ]
