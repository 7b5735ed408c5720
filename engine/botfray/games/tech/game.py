"""Tech, as the platform knows it."""

from pathlib import Path

from botfray.games.tech.pack import TechPack
from botfray.games.tech.state import sample, start
from botfray.games.tech.terms import ROUNDS, TEAM_LINES, TEAMS
from botfray.rules.game import RANDOM_BOT, Game, HouseBot, Variant
from botfray.rules.options import RANDOM_OPENING, Option


def _rounds(default: int) -> Option:
    return Option(ROUNDS, default, "How many rounds the match lasts.", bounds=(1, 50))


GAME = Game(
    id="tech",
    name="Tech",
    publisher="Board Game Designers Forum",
    summary="Seats deploy at once and in secret, then capture, stack and line up for points.",
    rules_version=1,
    variants=(
        Variant(
            TEAMS,
            "Two against two, on five squares by five.",
            seats=(4,),
            teams=True,
            options=(
                _rounds(8),
                Option(TEAM_LINES, False, "Partners' units count together for three in a row."),
                RANDOM_OPENING,
            ),
        ),
        Variant(
            "duel", "One against one, on three by three.", options=(_rounds(10), RANDOM_OPENING)
        ),
    ),
    house_bots=(
        RANDOM_BOT,
        HouseBot("greedy", 1, "botfray.games.tech.greedy:GreedyBot"),
        HouseBot("search", 1, "botfray.games.tech.search:TechSearch"),
    ),
    folder=Path(__file__).parent,
    start=start,
    sample=sample,
    pack_model=TechPack,
)
