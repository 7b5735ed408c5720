"""Opens a ladder for every variant, and a new epoch when its rules or data pack change."""

from django.db import transaction

from botfray import games
from botfray.rules.setup import Setup
from botfray_arena.accounts.users import house_user
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Ladder, Match


@transaction.atomic
def open_ladders() -> None:
    house_user().lock()
    for game in games.every():
        for variant in game.variants:
            _open_epoch(game.setup(variant.id))


def _open_epoch(setup: Setup) -> None:
    rules = {"rules_version": setup.rules_version, "pack_digest": setup.pack_digest}
    epochs = Ladder.objects.filter(game=setup.game, variant=setup.variant)
    if not epochs.filter(is_current=True, **rules).exists():
        cancel_matches(Match.objects.filter(ladder__in=epochs, kind=Match.Kind.LADDER))
        epochs.update(is_current=False)
        epochs.create(game=setup.game, variant=setup.variant, epoch=epochs.count() + 1, **rules)


def current_ladder(game: str, variant: str | None = None) -> Ladder:
    rules = games.get(game)
    return Ladder.objects.get(game=rules.id, variant=rules.variant(variant).id, is_current=True)
