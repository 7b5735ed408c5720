"""Ammunition and Saving Rolls."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from botfray.games.tag_raid.dice.rolls import Hits, halved

COVER: Final = 3
SAVES_FOR_A_HIT: Final = {"N": 1, "AP": 1, "DA": 2, "EXP": 3, "AP+EXP": 3}
_PIERCING: Final = ("AP", "AP+EXP")


class Strike(NamedTuple):
    """An attack on one target, with every modifier counted."""

    value: int  # the Success Value
    burst: int
    damage: int  # the Attack Damage: a Saving Roll of this or less fails
    ammunition: str


def saving_rolls(hits: Hits, ammunition: str) -> int:
    return hits.total * SAVES_FOR_A_HIT[ammunition] + hits.criticals


def beast_wounds(hits: Hits, ammunition: str) -> int:
    """A MegaBeast makes no Saving Rolls, and ignores the extra one of a Critical."""
    return hits.total * SAVES_FOR_A_HIT[ammunition]


def attack_damage(
    damage: int, ammunition: str, armor: int, *, frozen: bool = False, cover: bool = False
) -> int:
    if frozen:
        armor = halved(armor)
    if ammunition in _PIERCING:
        armor = halved(armor)
    return max(0, damage - armor - (COVER if cover else 0))


def failed_saves(dice: Sequence[int], damage: int) -> int:
    return len([die for die in dice if die <= damage])
