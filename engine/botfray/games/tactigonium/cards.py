"""The cards, the Leaders, and what happens when one card attacks another."""

from typing import Final

from mypy_extensions import mypyc_attr

UNKNOWN: Final = -1
BOMB: Final = 0
PLAIN: Final = 1  # stands for any number with no rule of its own
SCOUT: Final = 2
BOMBARDIER: Final = 3
DECOY: Final = 4
STRATEGIST: Final = 5
SENTRY: Final = 6
SENTINEL: Final = 8
GENERAL: Final = 10

COPIES: Final = (3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1)  # in a pack, by number
NUMBERS: Final = range(len(COPIES))
ARMY_SIZE: Final = 15
REVIVABLE: Final = range(2, 9)

# Leaders and results have the values of their enums in tactigonium.proto.
NO_LEADER: Final = 0
FANTASY: Final = 1
STEAMPUNK: Final = 2
LEADER_NAMES: Final = ("no", "Fantasy", "Steampunk")

ATTACKER_WINS: Final = 1
DEFENDER_WINS: Final = 2
BOTH_FALL: Final = 3
DEFLECTED: Final = 4

_TITLES: Final = {
    BOMB: "Bomb",
    SCOUT: "Scout (2)",
    BOMBARDIER: "Bombardier (3)",
    DECOY: "Decoy (4)",
    STRATEGIST: "Maneuver (5)",
    SENTRY: "Sentry (6)",
    SENTINEL: "Sentinel (8)",
    GENERAL: "General (10)",
    UNKNOWN: "face-down card",
}


def title(number: int) -> str:
    return _TITLES.get(number) or f"soldier ({number})"


def resolve_attack(attacker: int, defender: int, shield_spent: bool) -> int:
    """Returns the result of an attack, from the two numbers and the defender's shield."""
    if defender == BOMB:
        return ATTACKER_WINS if attacker == BOMBARDIER else BOTH_FALL
    if defender == DECOY and not shield_spent:
        return DEFLECTED
    if attacker == defender:
        return ATTACKER_WINS if attacker == SENTINEL else BOTH_FALL
    return ATTACKER_WINS if attacker > defender else DEFENDER_WINS


@mypyc_attr(serializable=True)
class Card:
    """A card, with what everybody has learnt about it while it was face down.

    Clones of a state share their cards, so change only a card that `Position.edit` returned.
    """

    def __init__(self, id: int, number: int, square: int) -> None:
        self.id = id
        self.seat = id // ARMY_SIZE
        self.number = number
        self.square = square
        self.revealed = False
        self.shield_spent = False
        self.cannot_be_bomb = False
        self.cannot_be_scout = False
        self.must_be_bomb = False
        self.also_cannot_be: tuple[int, ...] = ()
        # Caches the serialised card, with its number and without.
        self.encoded: tuple[bytes, bytes] | None = None

    def copy(self) -> "Card":
        twin = Card(self.id, self.number, self.square)
        twin.revealed = self.revealed
        twin.shield_spent = self.shield_spent
        twin.cannot_be_bomb = self.cannot_be_bomb
        twin.cannot_be_scout = self.cannot_be_scout
        twin.must_be_bomb = self.must_be_bomb
        twin.also_cannot_be = self.also_cannot_be
        return twin

    def reveal(self) -> None:
        self.revealed = True
        self.cannot_be_bomb = self.cannot_be_scout = self.must_be_bomb = False
        self.also_cannot_be = ()

    def rule_out_bomb(self) -> None:
        self.cannot_be_bomb = not self.revealed

    def rule_out_scout(self) -> None:
        self.cannot_be_scout = not self.revealed

    def rule_out(self, numbers: list[int]) -> None:
        """Notes that this face-down card has none of the numbers."""
        excluded = sorted({*self.also_cannot_be, *numbers})
        if not [each for each in NUMBERS if each != BOMB and each not in excluded]:
            self.must_be_bomb = True
        self.also_cannot_be = () if self.must_be_bomb else tuple(excluded)

    def could_be(self, number: int) -> bool:
        """Says whether the number fits all that this face-down card has done in public."""
        if number == BOMB:
            return not self.cannot_be_bomb
        if self.must_be_bomb or (number == SCOUT and self.cannot_be_scout):
            return False
        return number not in self.also_cannot_be

    def public_number(self) -> int:
        return self.number if self.revealed else UNKNOWN
