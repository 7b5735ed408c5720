"""Matches that wait for the package index, because a worker must install a bot's libraries."""

from botfray_arena.models import Match, Seat

# Such a match has this as its `error`.
INDEX_IS_DOWN = (
    "The site's package index is out of reach, so libraries cannot be installed. That is no fault "
    "of the bot. The site keeps trying, and plays the match when the index is back."
)


def versions_awaiting_index() -> set[int]:
    """Returns the ids of the versions with libraries in such matches, which no ladder pairs."""
    seats = Seat.objects.filter(
        match__status__in=[Match.Status.QUEUED, Match.Status.RUNNING],
        match__error=INDEX_IS_DOWN,
        version__build__lock__gt="",
    )
    return set(seats.values_list("version", flat=True))
