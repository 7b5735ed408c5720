"""Builds each viewer's observation.

Serialised protobuf messages merge when they are joined. So a frame is joined from small
observations that hold one card each, and only a card that has changed is serialised again.
"""

from functools import lru_cache
from typing import Any, Final

from botfray.games.tactigonium.cards import NO_LEADER, UNKNOWN, Card
from botfray.games.tactigonium.position import Position
from botfray.v1.tactigonium_pb2 import TactigoniumObservation

_Message: Final[Any] = TactigoniumObservation  # its enum fields take the rules' plain ints


def frames(position: Position) -> list[bytes]:
    """Returns the serialised observations of EVERYTHING, SPECTATOR, seat 0 and seat 1."""
    open_0, hidden_0 = _army(position.armies[0])
    open_1, hidden_1 = _army(position.armies[1])
    progress = _progress(position)
    infirmary = _infirmary(position.infirmary)
    leaders, used = position.leaders, position.leaders_used
    for_all = for_spectators = for_0 = for_1 = _leaders(leaders, used)
    if position.round == 0:
        for_spectators = _leaders((NO_LEADER, NO_LEADER), used)
        for_0 = _leaders((leaders[0], NO_LEADER), used)
        for_1 = _leaders((NO_LEADER, leaders[1]), used)
    return [
        b"".join((progress, for_all, open_0, open_1, infirmary)),
        b"".join((progress, for_spectators, hidden_0, hidden_1, infirmary)),
        b"".join((progress, for_0, open_0, hidden_1, infirmary)),
        b"".join((progress, for_1, hidden_0, open_1, infirmary)),
    ]


def _progress(position: Position) -> bytes:
    part: bytes = _Message(
        phase=position.phase,
        round=position.round,
        active_seat=position.active,
        reviving_seat=position.reviving,
        closed_rows=position.terrain.extent.closed,
        closing=position.terrain.extent.closing,
        acted_cards=position.acted,
    ).SerializeToString()
    return part


@lru_cache(maxsize=64)
def _leaders(kinds: tuple[int, ...], used: tuple[bool, ...]) -> bytes:
    leaders = [{"kind": kinds[seat], "used": used[seat]} for seat in (0, 1)]
    part: bytes = _Message(leaders=leaders).SerializeToString()
    return part


@lru_cache(maxsize=64)
def _infirmary(cards: tuple[Card, ...]) -> bytes:
    fallen = [
        {"id": card.id, "seat": card.seat, "number": card.number, "shield_spent": card.shield_spent}
        for card in cards
    ]
    part: bytes = _Message(infirmary=fallen).SerializeToString()
    return part


def _army(army: dict[int, Card]) -> tuple[bytes, bytes]:
    """Serialises an army twice: as its owner sees it, and as others do."""
    known: list[bytes] = []
    public: list[bytes] = []
    for card in army.values():
        encoded = card.encoded or _encode(card)
        known.append(encoded[0])
        public.append(encoded[1])
    return b"".join(known), b"".join(public)


def _encode(card: Card) -> tuple[bytes, bytes]:
    part = TactigoniumObservation()
    message = part.cards.add(
        id=card.id,
        seat=card.seat,
        number=card.number,
        square=card.square,
        revealed=card.revealed,
        shield_spent=card.shield_spent,
        cannot_be_bomb=card.cannot_be_bomb,
        cannot_be_scout=card.cannot_be_scout,
        must_be_bomb=card.must_be_bomb,
    )
    if card.also_cannot_be:
        message.also_cannot_be.extend(card.also_cannot_be)
    known = public = part.SerializeToString()
    if not card.revealed:
        message.number = UNKNOWN
        public = part.SerializeToString()
    card.encoded = (known, public)
    return known, public
