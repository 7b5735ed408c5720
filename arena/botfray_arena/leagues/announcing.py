"""Publishes a league's events: the results of a round, a champion, and a start that was missed."""

from botfray_arena.events.notices import missed_start_subject
from botfray_arena.events.outbox import publish
from botfray_arena.models import Account, Event, Season, Tie

_TIES_LISTED = 20


def _facts(season: Season) -> dict[str, object]:
    return {"league": season.league_id, "season": season.number}


def _publish_result(
    kind: Event.Kind,
    season: Season,
    text: str,
    owners: list[Account],
    details: str,
    **facts: object,
) -> None:
    """Tells a league's contest. Outside one it tells the organiser and `owners`, with no notice."""
    league = season.league
    publish(
        kind,
        text,
        season.get_absolute_url(),
        to=season.team or league.contest or [league.organiser.account, *owners],
        subject=f"results of league {league.pk} for {season.team_id}" if league.contest else "",
        details=details,
        data=_facts(season) | facts,
    )


def announce_rounds(season: Season) -> None:
    """Publishes the results of each round that has been decided since the last call."""
    first_open, (stage, number) = season.first_open_round(), season.announced or (0, 0)
    # Most results finish no round.
    if first_open and first_open <= max((stage, number + 1), (1, 1)):
        return
    ties = Tie.objects.filter(group__season=season).order_by("group__stage", "round")
    rounds = ties.filter(group__stage__gte=stage).values_list("group__stage", "round").distinct()
    due = [
        each
        for each in rounds
        if each > (stage, number) and not (first_open and each >= first_open)
    ]
    stages = season.config.stages
    if not due:
        return
    season.announced = list(due[-1])
    season.save(update_fields=["announced"])
    bots = {each.pk: each.bot for each in season.participants.select_related("bot__owner")}
    owners = [bot.owner for bot in bots.values() if not bot.is_house]
    for stage, number in due:
        settings = stages[stage - 1]
        if settings.is_gauntlet:
            # Its rounds are played together, and its scores may be grades, so they are not sent.
            if number == len(settings.baselines):
                text = f"{season}: the gauntlet's results are in."
                _publish_result(Event.Kind.ROUND, season, text, owners, "", stage=stage)
            continue
        played = [t.plain() for t in ties.filter(group__stage=stage, round=number).order_by("pk")]
        results = [[(str(bots[each]), tie.score(each)) for each in tie.order] for tie in played]
        lines = [
            ", ".join(f"{bot} {score:g}" for bot, score in each) for each in results if each[1:]
        ]
        more = [f"And {len(lines) - _TIES_LISTED} more."] if lines[_TIES_LISTED:] else []
        which = f"round {number}" + (f" of stage {stage}" if len(stages) > 1 else "")
        _publish_result(
            Event.Kind.ROUND,
            season,
            f"{season}: the results of {which} are in.",
            owners,
            "\n".join(lines[:_TIES_LISTED] + more),
            stage=stage,
            round=number,
            ties=[[{"bot": bot, "score": score} for bot, score in each] for each in results],
        )


def announce_champion(season: Season) -> None:
    if champion := season.champion:
        where = f", in {season.league.contest}" if season.league.contest else ""
        text, owners = f"{champion.bot} is the champion of {season}{where}.", [champion.bot.owner]
        _publish_result(Event.Kind.CHAMPION, season, text, owners, "", champion=str(champion))


def announce_missed_start(season: Season, why: str) -> None:
    league = season.league
    publish(
        Event.Kind.ANNOUNCEMENT,
        f"Season {season.number} of {league} did not start. {why}",
        league.get_absolute_url(),
        to=league.contest.organisers if league.contest else league.organiser.account,
        subject=missed_start_subject(league),
        data=_facts(season),
    )
