"""Reads the dice: Normal Rolls, Face to Face Rolls, Threat Levels, Ammunition and Saving Rolls."""

from collections.abc import Sequence
from typing import Final, NamedTuple

D20: Final = 20

COVER: Final = 3
SAVES_FOR_A_HIT: Final = {"N": 1, "AP": 1, "DA": 2, "EXP": 3, "AP+EXP": 3}
_PIERCING: Final = ("AP", "AP+EXP")


class Roll(NamedTuple):
    """Dice, and the Success Value that they were rolled against."""

    value: int
    dice: tuple[int, ...]


class Hits(NamedTuple):
    """The successes that a side keeps."""

    plain: int
    criticals: int

    @property
    def total(self) -> int:
        return self.plain + self.criticals


NO_ROLL: Final = Roll(0, ())
NO_HITS: Final = Hits(0, 0)


def halved(number: int) -> int:
    """Returns half the number, rounded up, as the rulebook always rounds."""
    return (number + 1) // 2


def success_value(value: int) -> int:
    """Returns the highest face that succeeds, which is the Critical, or 0 if none does."""
    return max(0, min(value, D20))


def hits_above(roll: Roll, threshold: int) -> Hits:
    """Counts the Criticals, and the other successes above a threshold such as a Threat Level."""
    critical = success_value(roll.value)
    plain = len([die for die in roll.dice if threshold < die < critical])
    return Hits(plain, roll.dice.count(critical))


def hits_kept(roll: Roll, opposed: Roll = NO_ROLL) -> Hits:
    """Counts the successes that `opposed` does not cancel. Without it, this is a Normal Roll."""
    critical = success_value(opposed.value)
    if critical in opposed.dice:
        return NO_HITS
    return hits_above(roll, max([0] + [die for die in opposed.dice if die < critical]))


def face_to_face(first: Roll, second: Roll) -> tuple[Hits, Hits]:
    """Returns the successes that each side keeps. At most one side keeps any."""
    return hits_kept(first, second), hits_kept(second, first)


class Strike(NamedTuple):
    """An attack on one target, with every modifier counted."""

    value: int  # the Success Value
    burst: int
    damage: int  # the Attack Damage: a Saving Roll of this or less fails
    ammunition: str


def saving_rolls(hits: Hits, ammunition: str) -> int:
    return hits.total * SAVES_FOR_A_HIT[ammunition] + hits.criticals


def beast_wounds(hits: Hits, ammunition: str) -> int:
    """Returns a MegaBeast's Wounds. It makes no Saving Rolls, and a Critical adds nothing."""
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
