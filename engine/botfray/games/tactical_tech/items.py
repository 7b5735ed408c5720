"""The pieces, upgrades and Research cards, numbered as in tactical_tech.proto."""

from typing import Final

NOTHING: Final = 0
COMMAND: Final = 1
MINER: Final = 2
BARRICADE: Final = 3
TURRET: Final = 4
PORTAL: Final = 5
FIGHTER: Final = 6
SHOOTER: Final = 7
MECH: Final = 8
SHIELD: Final = 9
ADVANCED_MINER: Final = 10
RESEARCH_IRON: Final = 11
RESEARCH_SILVER: Final = 12
RESEARCH_GOLD: Final = 13
RESEARCH_URANIUM: Final = 14

NAMES: Final[tuple[str, ...]] = (
    "nothing",
    "Command",
    "Miner",
    "Barricade",
    "Turret",
    "Portal",
    "Fighter",
    "Shooter",
    "Mech",
    "Shield",
    "Advanced Miner",
    "Research Iron",
    "Research Silver",
    "Research Gold",
    "Research Uranium",
)

UNITS: Final = frozenset({FIGHTER, SHOOTER, MECH})
GUNS: Final = frozenset({COMMAND, TURRET})  # attack without an activation
SELLABLE: Final = frozenset({MINER, BARRICADE, TURRET, PORTAL})
UPGRADES: Final = frozenset({SHIELD, ADVANCED_MINER})
RESEARCH: Final = frozenset({RESEARCH_IRON, RESEARCH_SILVER, RESEARCH_GOLD, RESEARCH_URANIUM})
FOR_SALE: Final[tuple[int, ...]] = tuple(range(MINER, RESEARCH_URANIUM + 1))

UPGRADE_OF: Final = {COMMAND: SHIELD, BARRICADE: SHIELD, MECH: SHIELD, MINER: ADVANCED_MINER}


def with_article(item: int) -> str:
    if item in RESEARCH:
        return NAMES[item]
    return f"{'an' if item == ADVANCED_MINER else 'a'} {NAMES[item]}"
