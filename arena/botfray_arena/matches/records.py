"""The one way in which the site counts a bot's wins, draws and losses.

A bot wins a match if it finishes above every other bot, draws if it is level with the best of them,
and otherwise loses. Against one opponent, only that opponent's place matters. A bot that holds
several sides has the best of their places, so a match has one outcome for it.
"""

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, Lookup, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import Exact, GreaterThan, LessThan

from botfray_arena.models import Bot, Match, Seat, User
from botfray_arena.models.matches import is_visible_match

RECORD_MATCHES = 500
# Trials and practice are not competitive, and one comparison would fill the whole record.
RECORD_KINDS = (Match.Kind.LADDER, Match.Kind.LEAGUE, Match.Kind.CHALLENGE)
# How a bot's best rank compares with that of its rivals.
OUTCOMES = {"win": LessThan, "draw": Exact, "loss": GreaterThan}


def record_of(user: User | AnonymousUser, bot: Bot) -> list[int]:
    """Returns the ids of the latest matches that count for the bot, newest first.

    Only so many are read, which bounds the cost. A house bot's record is that of the open site.
    """
    others = Seat.objects.filter(match=OuterRef("match")).exclude(bot=bot)
    seats = Seat.objects.filter(
        is_visible_match(user, "match__"),
        Exists(others),
        bot=bot,
        rank__isnull=False,
        match__contest=bot.owner.contest_id,
        match__is_void=False,
    )
    # Asking for the kinds that count would tempt the database to walk the index of kinds.
    seats = seats.exclude(match__kind__in=[kind for kind in Match.Kind if kind not in RECORD_KINDS])
    ids = seats.order_by("-match_id").values_list("match", flat=True).distinct()
    return list(ids[:RECORD_MATCHES])


def with_outcome(seats: QuerySet[Seat], outcome: str, own: Q, opponent: Q) -> QuerySet[Seat]:
    """Keeps the seats of the matches that had this outcome for the holder of the `own` seats.

    If `own` is empty, each side counts for itself. If `opponent` is, all others are rivals.
    """
    table = Seat.objects.filter(match=OuterRef("match")).order_by("rank").values("rank")
    own = own or Q(side=OuterRef("side"))
    if opponent:
        ours, theirs = table.filter(own & ~opponent), table.filter(opponent)
        seats = seats.exclude(opponent)
    else:
        ours, theirs = table.filter(own), table.filter(~own)
        if outcome == "draw":
            # This follows from the ranks, and lets the database use its index of such seats.
            seats = seats.filter(points__gt=0, points__lt=1)
    compared: Lookup[Subquery] = OUTCOMES[outcome](Subquery(ours[:1]), Subquery(theirs[:1]))
    return seats.filter(compared, match__is_void=False)
