"""The pack's model of Miners, what they carry, and Events."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from botfray.games.tag_raid.data.vocabulary import (
    EVENT_EFFECTS,
    SKILL_EFFECTS,
    TOOL_EFFECTS,
    Ammunition,
    Condition,
    Count,
    Effects,
    Entry,
    Few,
    Id,
    Modifier,
    Modifiers,
    Score,
    Text,
    require_effects,
)

Ids = Annotated[tuple[Id, ...], Field(max_length=4)]
WeaponTrait = Literal["area-damage", "armor-0", "no-lof", "total-reaction"]
BearerTrait = Literal["ranged-attack-3", "total-reaction"]
MinerKind = Literal["tag", "prospector", "hacker", "engineer", "rem"]
DeployableKind = Literal["turret", "charge", "cover"]
DEPLOYABLE_KINDS = ("turret", "charge", "cover")


class Weapon(Entry):
    """A ranged weapon, a close combat weapon or a hacking program.

    A program rolls Willpower with no modifiers, against hackable Miners within `reach`.
    """

    kind: Literal["ranged", "close", "program"]
    burst: Count = 1
    damage: Score = 0
    ammunition: Ammunition = "N"
    ranges: tuple[Modifier, ...] = Field((), max_length=4)  # Short, Mid, Long, Out of Range
    reach: Few = 0  # Hexagons
    state: Condition | None = None
    traits: tuple[WeaponTrait, ...] = Field((), max_length=4)
    reacts: StrictBool = True

    @model_validator(mode="after")
    def _range_suits_the_kind(self) -> Self:
        if bool(self.ranges) != (self.kind == "ranged"):
            raise ValueError("ranges: every Ranged Weapon has them, and no other")
        if self.reach and self.kind != "program":
            raise ValueError("reach: only a program has one")
        return self


class Skill(Entry):
    """A Skill on a card.

    As a target, `ally` is an allied Miner in contact, and `cell` is a free cell in contact.
    """

    text: Text
    target: Literal["self", "ally", "cell"] = "self"
    roll: StrictBool = False  # a Normal Roll of Willpower
    uses: Few = 0  # 0 is no limit
    per: Literal["match", "round"] = "match"
    reacts: StrictBool = False
    effects: Effects = Field(min_length=1)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        require_effects(self.effects, SKILL_EFFECTS, has_subject=True)
        kinds = [effect.do for effect in self.effects]
        if kinds.count("deploy") != (self.target == "cell"):
            raise ValueError("target: a Skill targets a cell when it has one 'deploy' effect")
        if "order" in kinds and not self.uses:
            raise ValueError("uses: a Skill that gives Orders needs a limit")
        if self.reacts and self.target != "self":
            raise ValueError("reacts: only a Skill that targets its user can be an ARO")
        return self


class Card(Entry):
    """What a Corporation, a Tool or a Black Market card gives to its bearer."""

    text: Text
    weapon: Id | None = None
    skill: Id | None = None
    modifiers: Modifiers = Modifiers()
    traits: tuple[BearerTrait, ...] = Field((), max_length=2)
    immune: tuple[Condition, ...] = Field((), max_length=4)


class Tool(Card):
    """A Tool card. One with `effects` is never equipped: they happen, and it is discarded."""

    copies: Count = 1
    single_use: StrictBool = False
    effects: Effects = ()

    @model_validator(mode="after")
    def _can_be_lost(self) -> Self:
        self.modifiers.require_removable()
        require_effects(self.effects, TOOL_EFFECTS, has_subject=True)
        lasting = self.weapon or self.skill or self.traits or self.immune
        if self.effects and (lasting or self.modifiers != Modifiers()):
            raise ValueError("effects: a Tool with effects is never equipped, so gives no more")
        return self


class Upgrade(Card):
    cost: Annotated[int, Field(strict=True, ge=1, le=24)]  # M Oceanas
    replaces: Id | None = None  # a weapon of the Initial Equipment


class Profile(Entry):
    """One side of a Miner's card, or a Deployable Tool."""

    kind: MinerKind | DeployableKind
    move: tuple[Few, Few] = (0, 0)
    close: Score = 0
    ranged: Score = 0
    evade: Score = 0
    will: Score = 0
    armor: Score = 0
    wounds: Count = 1
    orders: Few = 0
    slots: Few = 0
    secured: Few = 0
    hackable: StrictBool = False
    weapons: Ids = ()
    skills: Ids = ()
    traits: tuple[BearerTrait, ...] = Field((), max_length=2)

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if self.secured > self.slots:
            raise ValueError("secured: there are not that many slots")
        if self.slots and self.kind not in ("tag", "prospector"):
            raise ValueError("slots: only TAGs and Prospectors carry Tools")
        if self.kind in DEPLOYABLE_KINDS and (self.orders or self.skills):
            raise ValueError("kind: a Deployable Tool has no Orders and no Skills")
        if self.kind == "charge" and len(self.weapons) != 1:
            raise ValueError("weapons: a charge has exactly one")
        return self


class TwoSided(Entry):
    """An N4 TAG. With an Escape System it flips, unhurt, instead of dying."""

    text: Text
    front: Id
    back: Id
    escape_system: StrictBool = False


class Event(Entry):
    """An Event card. Its Special Terrain, and its `modifiers` on every Miner, last one round."""

    text: Text
    beast: StrictBool = False  # brings the MegaBeast on
    modifiers: Modifiers = Modifiers()
    effects: Effects = ()

    @model_validator(mode="after")
    def _lasts_one_round(self) -> Self:
        self.modifiers.require_removable()
        require_effects(self.effects, EVENT_EFFECTS, has_subject=False)
        return self
