"""The model of a whole pack, and the checks that its parts fit together."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from botfray.games.tag_raid.data.beasts import DECK_SIZE, AttackCard, Species
from botfray.games.tag_raid.data.cards import (
    DEPLOYABLE_KINDS,
    Card,
    Event,
    Profile,
    Skill,
    Tool,
    TwoSided,
    Upgrade,
    Weapon,
)
from botfray.games.tag_raid.data.maps import Map
from botfray.games.tag_raid.data.vocabulary import Count, Entry, Few, Id
from botfray.rules.packs import PackModel

EVENTS_IN_A_MATCH = 8
_LONGEST = 99  # an action has two digits for a place in a list

Range = Annotated[int, Field(strict=True, ge=1, le=20)]


class Crew(PackModel):
    """The profiles that every Corporation fields."""

    tag: Id
    prospector: Id
    companions: tuple[Id, ...] = Field(min_length=2, max_length=8)
    market_slots: Count


class TagRaidPack(PackModel):
    ranges: tuple[Range, Range, Range]  # the last cell of Short, Mid and Long
    starting_teseum: tuple[tuple[Few, Few], tuple[Few, Few, Few], tuple[Few, Few, Few, Few]]
    crew: Crew
    weapons: tuple[Weapon, ...] = Field(max_length=_LONGEST)
    skills: tuple[Skill, ...] = Field(max_length=_LONGEST)
    profiles: tuple[Profile, ...] = Field(max_length=_LONGEST)
    n4: tuple[TwoSided, ...] = Field(min_length=4, max_length=_LONGEST)
    corporations: tuple[Card, ...] = Field(min_length=4, max_length=_LONGEST)
    tools: tuple[Tool, ...] = Field(max_length=_LONGEST)
    market: tuple[Upgrade, ...] = Field(max_length=_LONGEST)
    events: tuple[Event, ...] = Field(min_length=EVENTS_IN_A_MATCH, max_length=_LONGEST)
    attack_deck: tuple[AttackCard, ...] = Field(max_length=DECK_SIZE)
    beasts: tuple[Species, ...] = Field(min_length=1, max_length=8)
    maps: tuple[Map, Map, Map]

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        if not self.ranges[0] < self.ranges[1] < self.ranges[2]:
            raise ValueError("ranges: each must be longer than the one before")
        if sum(card.copies for card in self.attack_deck) != DECK_SIZE:
            raise ValueError(f"attack_deck: the copies must add up to {DECK_SIZE}")
        if [each.seats for each in self.maps] != [2, 3, 4]:
            raise ValueError("maps: give one each for 2, 3 and 4 seats, in that order")
        self._require_distinct_entries()
        self._require_known_equipment()
        self._require_known_profiles()
        return self

    def _require_distinct_entries(self) -> None:
        for key in ("weapons", "skills", "profiles", "n4", "events", "attack_deck", "beasts"):
            _require_distinct({key: getattr(self, key)})
        _require_distinct(self._cards())
        for index, species in enumerate(self.beasts):
            _require_distinct({f"beasts.{index}.events": species.events})

    def _cards(self) -> dict[str, Sequence[Card]]:
        return {"corporations": self.corporations, "tools": self.tools, "market": self.market}

    def _require_known_equipment(self) -> None:
        weapons, skills = [each.id for each in self.weapons], [each.id for each in self.skills]
        for index, profile in enumerate(self.profiles):
            _require_among(f"profiles.{index}.weapons", profile.weapons, weapons, "weapon")
            _require_among(f"profiles.{index}.skills", profile.skills, skills, "Skill")
        for key, cards in self._cards().items():
            for index, card in enumerate(cards):
                _require_among(f"{key}.{index}.weapon", [card.weapon], weapons, "weapon")
                _require_among(f"{key}.{index}.skill", [card.skill], skills, "Skill")
        for index, upgrade in enumerate(self.market):
            _require_among(f"market.{index}.replaces", [upgrade.replaces], weapons, "weapon")

    def _require_known_profiles(self) -> None:
        def of_kind(*kinds: str) -> list[str]:
            return [profile.id for profile in self.profiles if profile.kind in kinds]

        crew, companions = self.crew, of_kind("hacker", "engineer", "rem")
        _require_among("crew.tag", [crew.tag], of_kind("tag"), "TAG")
        _require_among("crew.prospector", [crew.prospector], of_kind("prospector"), "Prospector")
        _require_among("crew.companions", crew.companions, companions, "Hacker, Engineer or REM")
        kinds = [profile.kind for profile in self.profiles if profile.id in crew.companions]
        if len(set(kinds)) < 2 or len(kinds) < len(crew.companions):
            raise ValueError("crew.companions: list each once, and at least two kinds of Miner")
        for index, skill in enumerate(self.skills):
            deployed, deployables = [e.profile for e in skill.effects], of_kind(*DEPLOYABLE_KINDS)
            _require_among(f"skills.{index}.effects", deployed, deployables, "Deployable Tool")
        unused = [profile for profile in of_kind("tag") if profile != crew.tag]
        slots = {profile.id: profile.slots for profile in self.profiles}
        for index, card in enumerate(self.n4):
            for key, side in (("front", card.front), ("back", card.back)):
                _require_among(f"n4.{index}.{key}", [side], unused, "TAG that is not yet in use")
                unused.remove(side)
            if slots[card.front] != slots[card.back]:
                raise ValueError(f"n4.{index}.back: both sides must have the same number of slots")


def _require_among(key: str, ids: Iterable[str | None], known: Collection[str], kind: str) -> None:
    for each in ids:
        if each is not None and each not in known:
            raise ValueError(f"{key}: {each!r} is not the id of a {kind}")


def _require_distinct(lists: Mapping[str, Sequence[Entry]]) -> None:
    ids: set[str] = set()
    for key, entries in lists.items():
        names: set[str] = set()
        for index, entry in enumerate(entries):
            for field, value, seen in (("id", entry.id, ids), ("name", entry.name, names)):
                if value in seen:
                    raise ValueError(f"{key}.{index}.{field}: {value!r} is used twice")
                seen.add(value)
