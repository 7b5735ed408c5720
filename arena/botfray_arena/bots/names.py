"""Finds the version that a person means by a name."""

from botfray.errors import BotfrayError
from botfray_arena.models import Entry, Version


def version_named(name: str, game: str, variant: str) -> Version:
    """`owner/name@3` is that version, and `owner/name` the one that is on the variant's ladder."""
    path, _, number = name.strip().partition("@")
    owner, _, bot = path.partition("/")
    versions = Version.objects.select_related("bot__owner").filter(
        bot__owner__username__iexact=owner[:200], bot__name=bot.lower(), bot__game=game
    )
    if number:
        found = versions.filter(number=number[:9] if number.isdecimal() else 0).first()
    else:
        found = versions.filter(
            entries__variant=variant, entries__status=Entry.Status.ACTIVE
        ).first()
    if found is None:
        raise BotfrayError(f"There is no {name!r} in {game}:{variant}. Write a bot as owner/name.")
    return found
