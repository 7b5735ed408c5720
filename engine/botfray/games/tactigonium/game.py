"""Tactigonium, as the platform knows it."""

from pathlib import Path

from botfray.games.tactigonium.grid import LAST_ROUND, SQUARE_NAMES
from botfray.games.tactigonium.sampling import sample
from botfray.games.tactigonium.state import BACKWARD_MANEUVER, FULL_ARMY, start
from botfray.rules.game import RANDOM_BOT, Ending, Game, HouseBot, Messages, Variant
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
        HouseBot(
            "master", 1, "botfray.games.tactigonium.master.bot:TactigoniumMaster", is_costly=True
        ),
    ),
    endings=(
        Ending("general_defeated", won="as the enemy General falls", drawn="as both Generals fall"),
        Ending(
            "round_limit",
            won="on strength, {score}, after the last round",
            drawn="on strength, {score}, after the last round",
        ),
    ),
    folder=Path(__file__).parent,
    messages=Messages(TactigoniumObservation, TactigoniumEvent, TactigoniumAction),
    start=start,
    sample=sample,
    square_names=lambda setup: dict(enumerate(SQUARE_NAMES)),
    increment=0.1,
    most_turns=lambda setup: 1 + LAST_ROUND,  # set-up, and then one in each round
    layout="botfray.games.tactigonium.arrays:layout",
    gestures="botfray.games.tactigonium.gestures",
    position=1,
)
