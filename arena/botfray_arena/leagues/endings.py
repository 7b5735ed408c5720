"""What the end of a season decides: its champion, and who changes division.

Both are stored, and change only when an organiser corrects the season.
"""

from django.utils import timezone

from botfray_arena.formats import divisions
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.tables import Tables
from botfray_arena.models import Participant, Season, Version

Move = Participant.Move
_STEPS: dict[str, int] = {Move.PROMOTED: divisions.UP, Move.RELEGATED: divisions.DOWN}


def end_season(season: Season, status: Season.Status, note: str = "") -> None:
    season.status, season.note, season.finished_at = status, note, timezone.now()
    season.save()


def finish_season(tables: Tables) -> None:
    season = tables.season
    season.champion = _champion(tables)
    end_season(season, Season.Status.FINISHED)
    verdict = f"{season.champion} won" if season.champion else "Nobody was left to win"
    record(season.league, None, "finish", f"{verdict} season {season.number}.")
    _decide_moves(tables)


def revise_ending(season: Season, note: str = "") -> None:
    """For a finished season whose table has changed. `note` says why, if the title passes on."""
    tables = Tables(season)
    if (champion := _champion(tables)) != season.champion:
        season.champion, season.note = champion, note
        season.save(update_fields=["champion", "note"])
        verdict = f"{champion} now holds" if champion else "Nobody is left to hold"
        record(season.league, None, "title", f"{verdict} the title of season {season.number}.")
    # Once a later season has been drawn from them, the moves are history.
    if not season.league.seasons.filter(number__gt=season.number, groups__isnull=False).exists():
        _decide_moves(tables)


def reopen_season(season: Season) -> None:
    season.status, season.note = Season.Status.RUNNING, ""
    season.finished_at = season.champion = None
    season.save()
    season.participants.update(move="")


def draw_divisions(season: Season, field: list[Participant]) -> list[list[int]]:
    """Splits a seeded field by what the last season decided, with newcomers at the bottom."""
    charter = season.charter
    finished = season.league.seasons.filter(status=Season.Status.FINISHED).order_by("number")
    previous = finished.last()
    placings = Tables(previous).all_placings() if previous else []
    before = {each.participant.bot_id: each.participant for each in placings}
    if charter.divisions > 1:
        order = {bot: place for place, bot in enumerate(before)}
        field = sorted(field, key=lambda each: order.get(each.bot_id, len(order)))
    was = {each.pk: before[each.bot_id] for each in field if each.bot_id in before}
    # Leaving a season and coming back must be no way around relegation.
    last = {
        entrant: (each.division, divisions.DOWN if each.is_gone else _STEPS.get(each.move, 0))
        for entrant, each in was.items()
    }
    drawn = divisions.draw_divisions(
        [each.pk for each in field],
        charter.divisions,
        charter.stages,
        last if charter.divisions > 1 else {},
        max((each.division for each in before.values()), default=0),
    )
    for number, division in enumerate(drawn, 1):
        for entrant in division:
            if entrant in was and not was[entrant].is_gone and number != sum(last[entrant]):
                _note_other_division(season, was[entrant], number, sum(last[entrant]))
    return drawn


def record_missing_moves() -> None:
    """Stores the moves of seasons that finished under a release which did not keep them."""
    unrecorded = Participant.objects.filter(division__gt=1, move="").values("season")
    for season in Season.objects.filter(status=Season.Status.FINISHED, pk__in=unrecorded):
        tables = Tables(season)
        steps = _steps(tables)
        later = season.league.seasons.filter(number__gt=season.number, groups__isnull=False)
        if following := later.order_by("number").first():
            played_in = dict(following.participants.values_list("bot", "division"))
            for each in tables.participants.values():
                if division := played_in.get(each.bot_id):
                    steps[each.pk] = division - each.division
        _store_moves(tables, steps)


def _champion(tables: Tables) -> Version | None:
    first = tables.placings(1)[0].participant
    return None if first.is_gone else first.version


def _steps(tables: Tables) -> dict[int, int]:
    orders = [[each.participant.pk for each in tables.placings(d)] for d in tables.divisions]
    return divisions.moves(orders, tables.season.charter.promote, tables.gone)


def _store_moves(tables: Tables, steps: dict[int, int]) -> None:
    for each in tables.participants.values():
        step = steps.get(each.pk, 0)
        each.move = Move.PROMOTED if step < 0 else Move.RELEGATED if step else Move.STAYS
    Participant.objects.bulk_update(tables.participants.values(), ["move"])


def _decide_moves(tables: Tables) -> None:
    def summary() -> str:
        everyone = tables.participants.values()
        movers = {m: [str(each.bot) for each in everyone if each.move == m] for m in _STEPS}
        return "; ".join(f"{move}: {', '.join(bots)}" for move, bots in movers.items() if bots)

    season, before = tables.season, summary()
    _store_moves(tables, _steps(tables))
    if (after := summary()) != before:
        text = f"After season {season.number}, {after or 'nobody changes division'}."
        record(season.league, None, "divisions", text)


def _note_other_division(season: Season, was: Participant, division: int, earned: int) -> None:
    if was.move == Move.RELEGATED and division < earned:
        was.move = Move.REPRIEVED
        was.save(update_fields=["move"])
    why = "to make up its numbers" if division < earned else "as the league has gained a division"
    text = f"{was.bot} plays season {season.number} in division {division}, {why}."
    record(season.league, None, "divisions", text)
