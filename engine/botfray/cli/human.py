"""`botfray play` with a person in one seat."""

import sys
import time
import webbrowser
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from threading import Event

from botfray import registry
from botfray.cli.players import find_players
from botfray.cli.saved_matches import by_seat
from botfray.errors import UsageError
from botfray.human.browser import LocalPage, serving
from botfray.human.screen import Screen, ending_json
from botfray.human.seat import HUMAN, HumanPlayer
from botfray.human.terminal import Terminal
from botfray.referee.limits import Limits
from botfray.referee.match import MatchResult, play_match
from botfray.referee.players import Player
from botfray.replays.reader import Replay
from botfray.replays.viewing import standalone_page
from botfray.rules.setup import Setup


def play_with_person(
    setup: Setup,
    bots: Sequence[str],
    seed: int,
    limits: Limits,
    report: Callable[[list[str], MatchResult], None],
    *,
    in_browser: bool,
) -> None:
    """Plays one match, in which the person has no clock, and gives `report` its result."""
    if bots.count(HUMAN) > 1:
        raise UsageError(f"Only one seat can be {HUMAN}, since each has its own secrets.")
    game, seat, person = registry.get(setup.game), bots.index(HUMAN), HumanPlayer()
    if len(bots) < setup.seats:
        # Each name stands for a team, and a house bot is the person's partner.
        bots = [game.anchor.name if bots[side] == HUMAN else bots[side] for side in setup.sides]
    with ExitStack() as cleanup:
        others = [bot for at, bot in enumerate(bots) if at != seat]
        players: list[Player | HumanPlayer] = [*find_players(others, game, cleanup)]
        players.insert(seat, person)
        names = [player.name for player in players]
        page = LocalPage(setup, names, seat) if in_browser else None
        if page is not None:
            address = cleanup.enter_context(serving(page))
            print(f"Play at {address}", flush=True)
            if sys.stdout.isatty():
                webbrowser.open(address)
        result = _play(setup, players, seed, limits, person, page or Terminal(seat, game.messages))
        report(names, result)
        if page is not None:
            replay = standalone_page(Replay(result.replay), by_seat(result.journals))
            page.end(ending_json(setup.sides, seat, result.outcome, result.faults), replay)
            print("The page and its replay stay open until you press Ctrl-C.", flush=True)
            with suppress(KeyboardInterrupt):
                while True:
                    time.sleep(1)


def _play(
    setup: Setup,
    players: Sequence[Player | HumanPlayer],
    seed: int,
    limits: Limits,
    person: HumanPlayer,
    screen: Screen,
) -> MatchResult:
    # The screen has the main thread, because only there can Ctrl-C interrupt the reading of a line.
    leaving = Event()
    with ThreadPoolExecutor(1) as referee:
        match = referee.submit(
            play_match, setup, players, seed, limits,
            called_off=leaving.is_set, on_step=person.on_step,
        )  # fmt: skip
        match.add_done_callback(lambda _: person.finish())
        try:
            person.attend(screen)
        finally:
            leaving.set()
        return match.result()
