"""The pack's model of MegaBeasts and their two decks."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from botfray.games.tag_raid.data.vocabulary import (
    BEAST_EFFECTS,
    Ammunition,
    Boost,
    Condition,
    Count,
    Effects,
    Entry,
    Name,
    Score,
    Text,
    require_effects,
)
from botfray.rules.packs import PackModel

DECK_SIZE = 15
LEVELS = ("offspring", "young", "adult", "legendary")

BeastWounds = Annotated[int, Field(strict=True, ge=1, le=30)]


class BeastAttack(PackModel):
    name: Name
    reach: tuple[Count, Count]  # the nearest and the farthest Hexagon
    damage: Score
    ammunition: Ammunition = "N"
    state: Condition | None = None

    @model_validator(mode="after")
    def _reach_is_in_order(self) -> Self:
        if self.reach[0] > self.reach[1]:
            raise ValueError("reach: give the nearest Hexagon first")
        return self


class BeastSkill(PackModel):
    """A MegaBeast's Skill. The subject of its effects is the Active Miner."""

    text: Text
    effects: Effects = ()

    @model_validator(mode="after")
    def _effects_suit_a_beast(self) -> Self:
        require_effects(self.effects, BEAST_EFFECTS, has_subject=True)
        return self


class Rage(BeastSkill):
    after: BeastWounds  # it begins once this many Wounds are lost
    boost: Boost = Boost()


class Level(PackModel):
    wounds: BeastWounds
    threat: tuple[Score, Score, Score]  # red, yellow, green
    boost: Boost = Boost()
    rage: tuple[Rage, ...] = Field(max_length=4)
    printed: tuple[Name, ...] = Field((), max_length=4)

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if not self.threat[0] >= self.threat[1] >= self.threat[2]:
            raise ValueError("threat: give red, yellow and green, from highest to lowest")
        marks = [rage.after for rage in self.rage] + [self.wounds]
        if marks != sorted(set(marks)):
            raise ValueError("rage: each comes after more wounds than the last, and before death")
        return self


class BeastEvent(Entry):
    """A MegaBeast Event: an action in the Events Phase, and its Behavior for the round."""

    text: Text
    copies: Count = 1
    effects: Effects = ()
    boost: Boost = Boost()
    vision: Count = 6  # sides in the Angle of Vision
    moves: StrictBool = False
    uses_skill: StrictBool = False  # instead of an Attack card

    @model_validator(mode="after")
    def _effects_suit_a_beast(self) -> Self:
        require_effects(self.effects, BEAST_EFFECTS, has_subject=False)
        return self


class AttackCard(Entry):
    attack: Literal["first", "second", "special"]
    copies: Count = 1
    boost: Boost = Boost()


class Species(Entry):
    movement: Literal["interior", "exterior"]
    first: BeastAttack
    second: BeastAttack
    special: BeastAttack
    skill: BeastSkill
    levels: tuple[Level, Level, Level, Level]  # in the order of LEVELS
    events: tuple[BeastEvent, ...] = Field(max_length=DECK_SIZE)

    @model_validator(mode="after")
    def _deck_is_whole(self) -> Self:
        if sum(event.copies for event in self.events) != DECK_SIZE:
            raise ValueError(f"events: the copies must add up to {DECK_SIZE}")
        return self
