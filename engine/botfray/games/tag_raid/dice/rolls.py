"""Normal Rolls, Face to Face Rolls, and rolls against a Threat Level."""

from typing import Final, NamedTuple

D20: Final = 20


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
    """The game always rounds up."""
    return (number + 1) // 2


def success_value(value: int) -> int:
    """The highest face that succeeds, which is the Critical. 0 if none does."""
    return max(0, min(value, D20))


def hits_above(roll: Roll, threshold: int) -> Hits:
    """The Criticals, and the other successes that beat `threshold`, such as a Threat Level."""
    critical = success_value(roll.value)
    plain = len([die for die in roll.dice if threshold < die < critical])
    return Hits(plain, roll.dice.count(critical))


def hits_kept(roll: Roll, opposed: Roll = NO_ROLL) -> Hits:
    """What `opposed` leaves of a roll. With nothing opposed, this is a Normal Roll."""
    critical = success_value(opposed.value)
    if critical in opposed.dice:
        return NO_HITS
    return hits_above(roll, max([0] + [die for die in opposed.dice if die < critical]))


def face_to_face(first: Roll, second: Roll) -> tuple[Hits, Hits]:
    """What each side keeps. At most one of them keeps anything."""
    return hits_kept(first, second), hits_kept(second, first)
