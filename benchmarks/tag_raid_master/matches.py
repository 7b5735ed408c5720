"""The matches that training plays, and the changes that it makes to their positions."""

from random import Random

from botfray import games
from botfray.games.tag_raid.planning.stops import take_card
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.rules.opening import open_raid

# A variant and its seats, with how many of every 40 matches it has.
MIX = {
    ("standard", 2): 29,
    ("standard", 3): 1,
    ("garage", 2): 2,
    ("n4", 2): 2,
    ("n4-royale", 2): 2,
    ("royale", 2): 3,
    ("prospecting", 2): 1,
}
# The decisions at which no die waits to be rolled. The network values the positions there.
RESTS = (Step.ACTIVATE, Step.RESPAWN, Step.PLACE_BEAST, Step.PLACE_EXTRACTION)

_SETUPS = [each for each, share in MIX.items() for _ in range(share)]


def open_match(seed: int) -> Raid:
    variant, seats = _SETUPS[seed % len(_SETUPS)]
    return open_raid(games.get("tag-raid").setup(variant, seats=seats), seed)


def is_at_rest(raid: Raid) -> bool:
    step = raid.tasks[-1].step
    return step in RESTS or (raid.round == 0 and step not in (Step.CORPORATION, Step.N4))


def disturb(raid: Raid, rng: Random) -> None:
    """Moves a Miner a little way or gives it a Tool, so as to learn where no bot would go."""
    miner = rng.choice([unit for unit in raid.units if unit.is_miner])
    if rng.random() < 0.15:
        take_card(raid, miner, rng.choice(raid.catalogue.tool_deck))
        return
    cell = miner.cell
    for _ in range(rng.randint(1, 6)):
        cell = rng.choice(raid.board.exits[cell])[1]
    if cell not in raid.taken_cells():
        miner.cell = cell
        miner.facing = rng.randrange(6) if rng.random() < 0.3 else miner.facing
