"""Challenges: unrated matches that an owner asks for against a chosen opponent."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray.rules.game import RANDOM_BOT, Variant
from botfray_arena.bots.availability import is_online
from botfray_arena.bots.entries import require_own_bot
from botfray_arena.bots.house import house_version
from botfray_arena.bots.statistics import Results
from botfray_arena.errors import QuotaError
from botfray_arena.matches.queueing import ladder_spec, queue_rotation
from botfray_arena.matches.waking import wake_after_commit
from botfray_arena.models import Account, Bot, Challenge, Contest, Entry, Match, User, Version
from botfray_arena.site_games import offered_game


@dataclass(frozen=True)
class ChallengeResult:
    """A challenge's matches, and how the challenger has fared against its opponent in them."""

    challenge: Challenge
    matches: list[Match]
    results: Results

    @property
    def is_running(self) -> bool:
        unfinished = (Match.Status.QUEUED, Match.Status.RUNNING)
        return any(match.status in unfinished for match in self.matches)

    @property
    def headline(self) -> str:
        own, opponent, results = self.challenge.challenger, self.challenge.opponent, self.results
        played = f"{results.total} of {len(self.matches)}"
        if self.is_running:
            return f"Under way, with {played} played."
        if results.total < len(self.matches):
            return f"No result: the site could play only {played}."
        if own == opponent:
            return f"{own} played itself."
        if results.won == results.lost:
            return f"{own} and {opponent} are level."
        winner, loser = (own, opponent) if results.won > results.lost else (opponent, own)
        return f"{winner} beat {loser}."


@transaction.atomic
def challenge(user: User, own: Version, opponent: Version, variant: str = "") -> list[Match]:
    """Makes a challenge, and returns its queued matches: one for each rotation of the seats.

    House bots fill any further seats.
    """
    game, rules = own.bot.game, require_opponents(user, own, opponent, variant)
    spare = [house_version(game, RANDOM_BOT.name)] * (min(rules.side_counts) - 2)
    user.lock()
    contest = contest_of(own, opponent)
    _require_quota(user, own.bot.owner, more=2 + len(spare))
    spec = ladder_spec(Match.Kind.CHALLENGE, game, rules.id, contest, requester=user)
    made = Challenge.objects.create(
        requester=user, challenger=own, opponent=opponent, variant=rules.id
    )
    matches = queue_rotation(spec, [own, opponent, *spare], challenge=made)
    wake_after_commit()
    return matches


def challenges_with_matches(user: User | AnonymousUser) -> QuerySet[Challenge]:
    """Returns the challenges that the user may see, newest first, with their matches fetched."""
    matches = Prefetch("matches", Match.objects.with_players().order_by("pk"))
    challenges = Challenge.objects.visible_to(user).select_related(
        "challenger__bot__owner", "opponent__bot__owner"
    )
    return challenges.prefetch_related(matches).order_by("-pk")


def challenges_of(user: User | AnonymousUser, bot: Bot) -> QuerySet[Challenge]:
    """Returns the challenges that the bot made or met, newest first."""
    versions = bot.versions.values("pk")
    return challenges_with_matches(user).filter(
        Q(challenger__in=versions) | Q(opponent__in=versions)
    )


def challenge_result(made: Challenge) -> ChallengeResult:
    """Counts the matches in which the challenger finished above, with and below its opponent."""
    matches, results = list(made.matches.all()), Results()
    for shift, match in enumerate(matches):
        if match.is_finished:
            # The two are found by their turn in the rotation, since either version may also fill
            # another side.
            ranks = [seat.rank or 0 for seat in match.sides]
            results.add(ranks[-shift], ranks[(1 - shift) % len(ranks)])
    return ChallengeResult(made, matches, results)


def possible_challengers(user: User, opponent: Entry) -> QuerySet[Entry]:
    """Returns the user's entries that could challenge this one, newest first."""
    own = Entry.objects.filter(
        bot__owner__members=user,
        bot__game=opponent.bot.game,
        variant=opponent.variant,
        status__in=Entry.ACCEPTED,
    )
    if not opponent.bot.is_house:
        own = own.filter(bot__owner__contest=opponent.bot.owner.contest_id)
    return own.select_related("version__bot__owner").order_by("-pk")


def require_opponents(user: User, own: Version, opponent: Version, variant: str) -> Variant:
    """Returns the variant's rules, or raises if the user may not have these two play it."""
    require_own_bot(user, own.bot)
    game = offered_game(own.bot.game)
    rules = game.variant(variant)
    if opponent.bot.game != game.id:
        raise BotfrayError(f"{opponent.bot} plays {opponent.bot.game}, not {game.id}.")
    contest_of(own, opponent)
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


def contest_of(*versions: Version) -> Contest | None:
    """Returns the contest in which these versions meet, or raises if they cannot meet."""
    entrants = [each.bot for each in versions if not each.bot.is_house]
    if len({bot.owner.contest_id for bot in entrants}) > 1:
        names = " and ".join(map(str, entrants))
        raise BotfrayError(f"{names} cannot meet: a contest's bots play only in that contest.")
    return entrants[0].owner.contest if entrants else None


def quota_holders(user: User, owner: Account) -> list[int]:
    """Returns the ids of the users who share a quota when this one asks for the owner's bot."""
    return [user.pk, *owner.memberships.values_list("user", flat=True)]


def _require_quota(user: User, owner: Account, more: int) -> None:
    today = Match.objects.filter(
        requester__in=quota_holders(user, owner),
        contest=owner.contest_id,
        kind=Match.Kind.CHALLENGE,
        created_at__gt=timezone.now() - timedelta(1),
    )
    most = settings.BOTFRAY_CHALLENGES_A_DAY
    if not user.is_staff and today.count() + more > most:
        raise QuotaError(f"That would pass your limit of {most} challenge matches in 24 hours.")
