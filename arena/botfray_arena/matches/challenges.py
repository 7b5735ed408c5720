"""Unrated matches that an owner asks for."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from botfray import games
from botfray.errors import BotfrayError
from botfray.rules.game import RANDOM_BOT, Variant
from botfray_arena.bots.availability import is_online
from botfray_arena.bots.house import house_version
from botfray_arena.errors import NotAllowedError, QuotaError
from botfray_arena.matches.queueing import Terms, queue_rotation
from botfray_arena.matches.waking import wake_after_commit
from botfray_arena.models import Entry, Match, User, Version


@transaction.atomic
def challenge(user: User, own: Version, opponent: Version, variant: str = "") -> list[Match]:
    """A match for each way round the table. House bots fill any further seats."""
    game, rules = games.get(own.bot.game), require_opponents(user, own, opponent, variant)
    spare = [house_version(game.id, RANDOM_BOT.name)] * (min(rules.side_counts) - 2)
    user.lock()
    _require_quota(user, more=2 + len(spare))
    terms = Terms(Match.Kind.CHALLENGE, game.id, rules.id, rules.ladder_options, requester=user)
    wake_after_commit()
    return queue_rotation(terms, [own, opponent, *spare])


def require_opponents(user: User, own: Version, opponent: Version, variant: str) -> Variant:
    """Returns the variant, if the user may have these two play it."""
    if not own.bot.is_open_to(user):
        raise NotAllowedError(f"{own.bot} is not your bot.")
    game = games.get(own.bot.game)
    rules = game.variant(variant)
    if opponent.bot.game != game.id:
        raise BotfrayError(f"{opponent.bot} plays {opponent.bot.game}, not {game.id}.")
    for version in (own, opponent):
        # Another owner's bot can be challenged only as it stands on the ladder.
        usable = Entry.ACCEPTED if version.bot.is_open_to(user) else [Entry.Status.ACTIVE]
        if not version.entries.filter(variant=rules.id, status__in=usable).exists():
            raise BotfrayError(
                f"{version} cannot play {game.id}:{rules.id}: it is not entered there."
            )
        if version.is_remote and not is_online(version):
            raise BotfrayError(f"{version} is a remote bot, and is offline.")
    if own == opponent and own.is_remote:
        raise BotfrayError(f"{own} is a remote bot, so play it against itself with `botfray play`.")
    return rules


def _require_quota(user: User, more: int) -> None:
    today = Match.objects.filter(
        requester=user, kind=Match.Kind.CHALLENGE, created_at__gt=timezone.now() - timedelta(1)
    )
    most = settings.BOTFRAY_CHALLENGES_A_DAY
    if not user.is_staff and today.count() + more > most:
        raise QuotaError(f"That would pass your limit of {most} challenge matches in 24 hours.")
