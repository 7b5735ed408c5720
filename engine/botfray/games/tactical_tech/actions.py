"""Actions as ints: a kind in bits 24 to 27, and what it applies to below that."""

from typing import Final

from botfray.games.tactical_tech.cards import Cards

# Numbered as in tactical_tech.proto.
END_PHASE: Final = 1
PLACE: Final = 2
ACTIVATE: Final = 3
MOVE: Final = 4
ATTACK: Final = 5
OPEN_PASSAGE: Final = 6
BUY: Final = 7
SELL: Final = 8

END: Final = END_PHASE << 24


def encode(kind: int, *, source: int = 0, target: int = 0) -> int:
    return kind << 24 | source << 12 | target


def encode_each(kind: int, targets: list[int], *, source: int = 0) -> list[int]:
    base = kind << 24 | source << 12
    return [base | target for target in targets]


def encode_purchase(item: int, payment: Cards) -> int:
    iron, silver, gold, uranium, passages = payment
    return BUY << 24 | item << 20 | iron << 16 | silver << 12 | gold << 8 | uranium << 4 | passages


def kind_of(action: int) -> int:
    return action >> 24


def source_of(action: int) -> int:
    return action >> 12 & 0xFFF


def target_of(action: int) -> int:
    return action & 0xFFF


def item_bought(action: int) -> int:
    return action >> 20 & 15


def payment_of(action: int) -> Cards:
    return (action >> 16 & 15, action >> 12 & 15, action >> 8 & 15, action >> 4 & 15, action & 15)
