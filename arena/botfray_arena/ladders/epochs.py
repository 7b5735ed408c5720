"""Opens a ladder for every variant, and a new epoch when its rules or data pack change."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from botfray import games
from botfray.rules.game import Game
from botfray.rules.setup import Setup
from botfray_arena.accounts.users import house_user
from botfray_arena.bots.house import enter_house_bots
from botfray_arena.errors import logging_failure
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Contest, Ladder, Match
from botfray_arena.site_games import chosen_games, offered_ids


@transaction.atomic
def open_ladders(only: Sequence[Game] | None = None) -> None:
    """Makes sure that every variant has a current ladder, for the rules that are installed."""
    house_user().lock()
    for game in chosen_games() if only is None else only:
        for variant in game.variants:
            _open_epoch(game.setup(variant.id), game.anchor.name)
        variants = [variant.id for variant in game.variants]
        _close(Ladder.objects.filter(game=game.id, is_current=True).exclude(variant__in=variants))
        # A contest that is over keeps its last standings.
        for contest in Contest.objects.filter(game=game.id, variant__in=variants):
            if not contest.is_closed:
                with logging_failure(f"open the ladder of {contest.slug}"):
                    open_contest_ladder(contest)


def open_contest_ladder(contest: Contest, *, afresh: bool = False) -> None:
    """Makes sure that a contest has a ladder for its rules. `afresh` starts a new epoch anyway."""
    if afresh:
        _close(contest.ladders.all())
    _open_epoch(contest.setup(), games.get(contest.game).anchor.name, contest)


def open_new_games() -> None:
    """Gives ladders and house bots to the games that were installed since the last `prepare`."""
    offered = offered_ids()
    if new := [game for game in chosen_games() if game.id not in offered]:
        with transaction.atomic():
            open_ladders(new)
            enter_house_bots(new)


def _open_epoch(setup: Setup, anchor: str, contest: Contest | None = None) -> None:
    rules = {"rules_version": setup.rules_version, "pack_digest": setup.pack_digest}
    epochs = Ladder.objects.filter(game=setup.game, variant=setup.variant, contest=contest)
    if not epochs.filter(is_current=True, **rules).exists():
        _close(epochs)
        number = epochs.count() + 1
        epochs.create(
            game=setup.game,
            variant=setup.variant,
            contest=contest,
            epoch=number,
            anchor=anchor,
            **rules,
        )


def _close(ladders: QuerySet[Ladder]) -> None:
    cancel_matches(Match.objects.filter(ladder__in=ladders, kind=Match.Kind.LADDER))
    ladders.update(is_current=False)


def latest_ladders(game: str) -> list[Ladder]:
    """Returns the last epoch of each variant that a game has had, installed or not."""
    epochs = Ladder.objects.of_open_site().filter(game=game).order_by("pk")
    return list({ladder.variant: ladder for ladder in epochs}.values())


def current_ladder(game: str, variant: str | None = None) -> Ladder:
    """Returns the current epoch of a variant's ladder, by default of the game's default variant."""
    rules = games.get(game)
    return Ladder.objects.of_open_site().get(
        game=rules.id, variant=rules.variant(variant).id, is_current=True
    )
