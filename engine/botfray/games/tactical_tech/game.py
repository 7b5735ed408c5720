"""Tactical Tech as the platform sees it."""

from functools import cache
from pathlib import Path

from botfray.games.tactical_tech.board import STRIDE, square_name
from botfray.games.tactical_tech.layouts import NAMED_LAYOUTS, RANDOM_LAYOUT
from botfray.games.tactical_tech.pack import TacticalTechPack
from botfray.games.tactical_tech.sampling import sample
from botfray.games.tactical_tech.state import TacticalTechState
from botfray.rules.game import RANDOM_BOT, Ending, Game, HouseBot, Messages, Variant
from botfray.rules.setup import Option
from botfray.v1.tactical_tech_pb2 import (
    TacticalTechAction,
    TacticalTechEvent,
    TacticalTechObservation,
)


def _variant(name: str, summary: str, seats: int, *, teams: bool = False) -> Variant:
    named = NAMED_LAYOUTS[seats]
    options = (
        Option("layout", named, "How the tiles are laid.", choices=(named, RANDOM_LAYOUT)),
        Option("starting_portal", False, "Each seat also places a Portal in set-up."),
        Option("free_placement", False, "Set up on any tiles, not only on your starting tiles."),
        Option("round_limit", 60, "The match is scored after this many rounds.", bounds=(1, 500)),
    )
    return Variant(name, summary, (seats,), teams, options)


@cache
def _square_names() -> dict[int, str]:
    # A random layout depends on the seed, so these are the squares that any board can have.
    return {square: square_name(square) for square in range(STRIDE * STRIDE)}


GAME = Game(
    id="tactical-tech",
    name="Tactical Tech",
    publisher="Tektite Games",
    summary="Mine an asteroid, build an army from a hidden hand, and destroy the other Commands.",
    rules_version=2,
    variants=(
        _variant("duel", "One against one.", 2),
        _variant("three", "Three seats, each for itself.", 3),
        _variant("four", "Four seats, each for itself.", 4),
        _variant("teams", "Seats 0 and 2 against seats 1 and 3.", 4, teams=True),
    ),
    house_bots=(
        RANDOM_BOT,
        HouseBot("greedy", 1, "botfray.games.tactical_tech.greedy:GreedyBot"),
        HouseBot("search", 2, "botfray.games.tactical_tech.search:TacticalTechSearch"),
        HouseBot(
            "master", 1, "botfray.games.tactical_tech.master:TacticalTechMaster", is_costly=True
        ),
    ),
    endings=(
        Ending("command_destroyed", won="with the last Command standing"),
        Ending(
            "round_limit",
            won="on cost destroyed, {score}, after the last round",
            drawn="on cost destroyed, {score}, and on cards earned",
            tie_break="on cards earned, with cost destroyed level at {score}",
            adds_partners=True,
        ),
    ),
    folder=Path(__file__).parent,
    messages=Messages(TacticalTechObservation, TacticalTechEvent, TacticalTechAction),
    start=TacticalTechState.start,
    sample=sample,
    pack_model=TacticalTechPack,
    square_names=lambda setup: _square_names(),
    most_turns=lambda setup: setup.number("round_limit"),  # set-up begins no turn
    layout="botfray.games.tactical_tech.arrays:layout",
    gestures="botfray.games.tactical_tech.gestures",
    position=3,
)
