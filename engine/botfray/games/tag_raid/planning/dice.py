"""The exact odds of `dice.chances` as floats, cached under whole numbers for speed."""

from typing import Final

from botfray.games.tag_raid.dice import chances
from botfray.games.tag_raid.dice.rolls import D20, SAVES_FOR_A_HIT, Strike, success_value


class Odds:
    """The chance that a roll succeeds, and the chances of 0, 1, 2 and more Wounds or Teseum."""

    def __init__(self, hit: float, amounts: list[float]) -> None:
        self.hit = hit
        self.amounts = amounts

    def at_least(self, amount: int) -> float:
        total = 0.0
        for each in range(amount, len(self.amounts)):
            total += self.amounts[each]
        return total

    def mean(self, cap: int) -> float:
        total = 0.0
        for each in range(1, len(self.amounts)):
            total += self.amounts[each] * min(each, cap)
        return total


_WOUNDS: Final[dict[int, Odds]] = {}
_BEAST_WOUNDS: Final[dict[int, Odds]] = {}
_TESEUM: Final[dict[int, Odds]] = {}


class Dice:
    """The dice of an Attack, and the Attack Damage that its hits have."""

    def __init__(self, value: int, burst: int, damage: int, ammunition: str) -> None:
        self.value = success_value(value)
        self.burst = burst
        self.damage = min(damage, D20)
        self.ammunition = ammunition
        self._key = (self.value * 8 + burst) * 4 + SAVES_FOR_A_HIT[ammunition]

    def on_unit(self, opposed_value: int, opposed_burst: int) -> Odds:
        """Returns the odds of Wounds, in a Face to Face Roll if `opposed_burst` is not 0."""
        opposed = success_value(opposed_value)
        key = ((self._key * 32 + self.damage) * 32 + opposed) * 8 + opposed_burst
        odds = _WOUNDS.get(key)
        if odds is None:
            hit = chances.hit_chance(self.value, self.burst, opposed, opposed_burst)
            wounds = chances.wound_chances(self._strike(), opposed, opposed_burst)
            odds = _WOUNDS[key] = Odds(float(hit), [float(each) for each in wounds])
        return odds

    def on_beast(self, threat: int) -> Odds:
        key = self._key * 32 + min(threat, D20)
        odds = _BEAST_WOUNDS.get(key)
        if odds is None:
            odds = _BEAST_WOUNDS[key] = _odds(chances.beast_wound_chances(self._strike(), threat))
        return odds

    def on_extraction_point(self) -> Odds:
        odds = _TESEUM.get(self._key)
        if odds is None:
            odds = _TESEUM[self._key] = _odds(chances.saving_roll_chances(self._strike()))
        return odds

    def _strike(self) -> Strike:
        return Strike(self.value, self.burst, self.damage, self.ammunition)


def failed_save_odds(saves: int, damage: int) -> Odds:
    """Returns the odds of Wounds from a hit that is certain, and forces that many Saving Rolls."""
    fails, amounts = min(damage, D20) / D20, [1.0]
    for _ in range(saves):
        passed, failed = [*amounts, 0.0], [0.0, *amounts]
        amounts = [passed[each] * (1 - fails) + failed[each] * fails for each in range(len(passed))]
    return Odds(1.0, amounts)


def _odds(distribution: chances.Distribution) -> Odds:
    return Odds(1 - float(distribution[0]), [float(each) for each in distribution])
