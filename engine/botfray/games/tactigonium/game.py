"""Tactigonium, as the platform knows it."""

from pathlib import Path

from botfray.games.tactigonium.grid import LAST_ROUND
from botfray.games.tactigonium.sampling import sample
from botfray.games.tactigonium.state import BACKWARD_MANEUVER, FULL_ARMY, start
from botfray.rules.game import RANDOM_BOT, Game, HouseBot, Messages, Variant
from botfray.rules.setup import RANDOM_OPENING, Option
from botfray.v1.tactigonium_pb2 import TactigoniumAction, TactigoniumEvent, TactigoniumObservation

_OPTIONS = (
    Option(BACKWARD_MANEUVER, False, "A Maneuver (5) may also swap towards its own back row."),
    RANDOM_OPENING,
)

GAME = Game(
    id="tactigonium",
    name="Tactigonium",
    publisher="Lettuce Heads",
    summary="Two hidden armies bluff and fight on a board that shrinks.",
    rules_version=2,
    variants=(
        Variant(
            "classic", "A shorter house variant: one card acts in each turn.", options=_OPTIONS
        ),
        Variant(
            FULL_ARMY,
            "The rulebook's game: every card may act once in each turn.",
            options=_OPTIONS,
        ),
    ),
    house_bots=(
        RANDOM_BOT,
        HouseBot("greedy", 2, "botfray.games.tactigonium.greedy:GreedyBot"),
        HouseBot("search", 2, "botfray.games.tactigonium.search:TactigoniumSearch"),
    ),
    folder=Path(__file__).parent,
    messages=Messages(TactigoniumObservation, TactigoniumEvent, TactigoniumAction),
    start=start,
    sample=sample,
    increment=0.1,
    most_turns=lambda setup: 1 + LAST_ROUND,  # set-up, and then one in each round
    layout="botfray.games.tactigonium.arrays:layout",
    position=1,
)
