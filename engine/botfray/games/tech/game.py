"""Tech, as the platform knows it."""

from pathlib import Path

from botfray.games.tech.config import PARTNER_TIES, ROUNDS, TEAM_LINES, TEAMS, MatchConfig
from botfray.games.tech.pack import TechPack
from botfray.games.tech.state import sample, start
from botfray.rules.game import RANDOM_BOT, Ending, Game, HouseBot, Messages, Variant
from botfray.rules.setup import RANDOM_OPENING, Option
from botfray.v1.tech_pb2 import TechAction, TechEvent, TechObservation


def _rounds(default: int) -> Option:
    return Option(ROUNDS, default, "How many rounds the match lasts.", bounds=(1, 50))


GAME = Game(
    id="tech",
    name="Tech",
    publisher="Board Game Designers Forum",
    summary="Seats deploy at once and in secret, then capture, stack and line up for points.",
    rules_version=2,
    variants=(
        Variant(
            TEAMS,
            "Two against two, on five squares by five.",
            seats=(4,),
            teams=True,
            options=(
                _rounds(8),
                Option(TEAM_LINES, False, "Partners' units count together for three in a row."),
                Option(PARTNER_TIES, False, "Partners who tie only with each other pick again."),
                RANDOM_OPENING,
            ),
        ),
        Variant(
            "duel", "One against one, on three by three.", options=(_rounds(10), RANDOM_OPENING)
        ),
    ),
    house_bots=(
        RANDOM_BOT,
        HouseBot("greedy", 2, "botfray.games.tech.greedy:GreedyBot"),
        HouseBot("search", 2, "botfray.games.tech.search:TechSearch"),
        HouseBot("master", 1, "botfray.games.tech.master.bot:TechMaster", is_costly=True),
    ),
    endings=(
        Ending(
            "round_limit",
            won="{score} after the last round",
            drawn="at {score} after the last round",
            tie_break="with more units on the board, at {score} after the last round",
        ),
        Ending(
            "no_actions",
            won="{score} when no seat can act",
            drawn="at {score} when no seat can act",
            tie_break="with more units on the board, at {score} when no seat can act",
        ),
    ),
    folder=Path(__file__).parent,
    messages=Messages(TechObservation, TechEvent, TechAction),
    start=start,
    sample=sample,
    pack_model=TechPack,
    square_names=lambda setup: dict(enumerate(MatchConfig(setup).grid.names)),
    # In a round, a seat can have its picks, its action and a bonus action.
    most_turns=lambda setup: 3 * setup.number(ROUNDS),
    layout="botfray.games.tech.arrays:layout",
    gestures="botfray.games.tech.gestures",
    position=2,
)
