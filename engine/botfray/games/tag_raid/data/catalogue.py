"""Indexes a pack's entries by id, and builds its decks and boards, once for each pack."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from mypy_extensions import mypyc_attr

from botfray.games.tag_raid.data.beasts import AttackCard, BeastEvent
from botfray.games.tag_raid.data.cards import Card, Tool
from botfray.games.tag_raid.data.pack import TagRaidPack
from botfray.games.tag_raid.data.vocabulary import Entry
from botfray.rules.setup import Pack, Setup

AnyEntry = TypeVar("AnyEntry", bound=Entry)


@mypyc_attr(serializable=True)
class Catalogue:
    def __init__(self, pack: TagRaidPack) -> None:
        self.pack = pack
        self.weapons = _by_id(pack.weapons)
        self.skills = _by_id(pack.skills)
        self.profiles = _by_id(pack.profiles)
        self.tools = _by_id(pack.tools)
        self.market = _by_id(pack.market)
        self.events = _by_id(pack.events)
        self.attack_cards = _by_id(pack.attack_deck)
        self.species = _by_id(pack.beasts)
        self.beast_events = {species.id: _by_id(species.events) for species in pack.beasts}
        self.cards: dict[str, Card] = _by_id([*pack.corporations, *pack.tools, *pack.market])
        self.two_sided = {side: card for card in pack.n4 for side in (card.front, card.back)}
        self.weapon_numbers = {weapon.id: index for index, weapon in enumerate(pack.weapons)}
        self.skill_numbers = {skill.id: index for index, skill in enumerate(pack.skills)}
        self.tool_deck = _deck(pack.tools)
        self.attack_deck = _deck(pack.attack_deck)
        self.beast_decks = {species.id: _deck(species.events) for species in pack.beasts}
        self.boards = {each.seats: each.board() for each in pack.maps}


def catalogue_of(setup: Setup) -> Catalogue:
    assert setup.pack is not None
    return _catalogue(setup.pack)


@lru_cache(maxsize=4)
def _catalogue(pack: Pack) -> Catalogue:
    return Catalogue(pack.data)


def _by_id(entries: Sequence[AnyEntry]) -> dict[str, AnyEntry]:
    return {entry.id: entry for entry in entries}


def _deck(cards: Sequence[Tool | AttackCard | BeastEvent]) -> tuple[str, ...]:
    return tuple([card.id for card in cards for _ in range(card.copies)])
