"""The periodic duties. Each reads from the database what is due, so may be missed or repeated."""

import logging
from collections.abc import Callable
from itertools import chain

from django.db import close_old_connections

from botfray_arena.account_deletion import erase_deleted_accounts
from botfray_arena.accounts.expiry import delete_expired_sessions
from botfray_arena.attempts.claims import requeue_expired_leases
from botfray_arena.bots.comparisons import advance_comparisons
from botfray_arena.bots.practice import delete_old_practice
from botfray_arena.bots.remote import review_remote_pairings
from botfray_arena.contests.deadlines import remind_of_deadlines, show_hidden_ladders
from botfray_arena.errors import DATABASE_OUTAGES, StorageDownError
from botfray_arena.events.outbox import delete_old_events
from botfray_arena.human.starting import end_abandoned_matches
from botfray_arena.ladders.epochs import open_new_games
from botfray_arena.ladders.fitting import refit_stale_ladders
from botfray_arena.ladders.matchmaking import queue_ladder_matches
from botfray_arena.leagues.gauntlets import grade_extensions, release_gauntlets
from botfray_arena.leagues.play import advance_seasons
from botfray_arena.leagues.scheduling import open_due_seasons
from botfray_arena.matches.live import clear_old_broadcasts
from botfray_arena.matches.metrics import add_up_measurements
from botfray_arena.matches.retention import delete_old_files
from botfray_arena.matches.waking import wake_idle_workers
from botfray_arena.workers import forget_silent_workers

logger = logging.getLogger(__name__)

Duty = Callable[[], None]

# Beat runs each of these lists on a thread of its own, so a slow duty holds up only its own list.
DUTIES: dict[str, list[Duty]] = {
    "leases": [requeue_expired_leases, wake_idle_workers],
    "leagues": [
        open_due_seasons,
        grade_extensions,
        advance_seasons,
        release_gauntlets,
        remind_of_deadlines,
        show_hidden_ladders,
    ],
    "ratings": [refit_stale_ladders],
    "matchmaking": [
        open_new_games,
        review_remote_pairings,
        advance_comparisons,
        queue_ladder_matches,
    ],
    "cleanup": [
        forget_silent_workers,
        clear_old_broadcasts,
        add_up_measurements,
        delete_old_files,
        delete_old_practice,
        end_abandoned_matches,
        delete_old_events,
        erase_deleted_accounts,
        delete_expired_sessions,
    ],
}


def tick(name: str | None = None) -> None:
    """Runs each duty of one list, or of all, once. One that fails does not stop the others."""
    for duty in DUTIES[name] if name else chain(*DUTIES.values()):
        try:
            duty()
        except DATABASE_OUTAGES as error:
            logger.warning("%s could not use the database: %s", duty.__name__, error)
            close_old_connections()
        except StorageDownError:
            pass  # `reaching_storage` has logged it.
        except Exception:
            # One duty's trouble must not starve the others. The next tick tries it again.
            logger.exception("%s failed", duty.__name__)
            close_old_connections()
