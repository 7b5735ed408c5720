"""The parts that every card is built from: lasting modifiers, and effects that happen once."""

from collections.abc import Collection, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from botfray.rules.packs import PackModel

Id = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,31}$")]
Name = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]{1,40}$")]
Text = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]{1,200}$")]
Score = Annotated[int, Field(strict=True, ge=0, le=20)]
Few = Annotated[int, Field(strict=True, ge=0, le=6)]
Count = Annotated[int, Field(strict=True, ge=1, le=6)]
Modifier = Annotated[int, Field(strict=True, ge=-9, le=9)]
SmallModifier = Annotated[int, Field(strict=True, ge=-2, le=2)]
Extra = Annotated[int, Field(strict=True, ge=0, le=2)]

Ammunition = Literal["N", "DA", "EXP", "AP", "AP+EXP"]
Condition = Literal["blocked", "corrosive", "frozen", "slowed"]
Terrain = Literal["plain", "vegetation", "rocky", "excavation", "supplies"]


class Entry(PackModel):
    """Anything in the pack that has an id.

    `printed` lists the keys whose values are the rulebook's. All others are house values.
    """

    id: Id
    name: Name
    printed: tuple[Name, ...] = Field((), max_length=12)


class Modifiers(PackModel):
    """Numbers that are added to a Miner's card for as long as their source lasts."""

    move: SmallModifier = 0
    close: Modifier = 0
    ranged: Modifier = 0
    evade: Modifier = 0
    will: Modifier = 0
    armor: Modifier = 0
    burst: SmallModifier = 0  # of Ranged Weapons, in an ARO too
    ranged_damage: Modifier = 0
    close_damage: Modifier = 0
    extraction: Extra = 0  # more Teseum for a Move that ends at an Extraction Point
    wounds: Extra = 0
    slots: Extra = 0
    secured: Extra = 0

    def require_removable(self) -> None:
        for key in ("wounds", "slots", "secured"):
            if getattr(self, key):
                raise ValueError(f"modifiers.{key}: only a card that is never lost may change it")


class Boost(PackModel):
    """Numbers that are added to a MegaBeast's Attacks and Threat Levels."""

    damage: Modifier = 0
    threat: Modifier = 0
    reach: Extra = 0  # Hexagons
    hits: Extra = 0


# For each kind of effect, the keys that it needs and the keys that it may have.
_SELECTING = ("who", "terrain", "within", "evade")
_KEYS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "teseum": ((), ("amount", *_SELECTING)),
    "bezoar": ((), ("amount", *_SELECTING)),
    "lose": ((), ("amount", *_SELECTING)),
    "store": ((), ("amount", *_SELECTING)),
    "heal": ((), ("amount", *_SELECTING)),
    "order": ((), ("amount", *_SELECTING)),
    "cleanse": ((), _SELECTING),
    "state": (("state",), _SELECTING),
    "hit": (("damage",), ("amount", "ammunition", "state", *_SELECTING)),
    "difficult": (("terrain",), ()),
    "impassable": (("terrain",), ()),
    "event": ((), ()),
    "deploy": (("profile",), ()),
    "flip": ((), ()),
    "load": ((), ("amount",)),
    "unload": ((), ()),
    "hunt": ((), ("who",)),
    "regrow": ((), ("amount",)),
    "leave": ((), ()),
}
TOOL_EFFECTS = ("teseum", "bezoar", "store", "heal", "order", "cleanse")
SKILL_EFFECTS = (*TOOL_EFFECTS, "deploy", "flip", "load", "unload")
_HAZARDS = (*TOOL_EFFECTS, "lose", "state", "hit", "difficult", "impassable")
EVENT_EFFECTS = (*_HAZARDS, "event")
# An Order from a MegaBeast's ARO would draw another ARO, and the Turn would never end.
BEAST_EFFECTS = (*[kind for kind in _HAZARDS if kind != "order"], "hunt", "regrow", "leave")


class Effect(PackModel):
    """Something that a card does once.

    `who` picks Miners, and `terrain`, `within` and a passed `evade` roll each narrow them. The
    subject is the finder of a Tool, the target of a Skill, or the Miner that a MegaBeast reacts to.
    `richest` and `poorest` are the lead Miners of those seats.
    """

    do: Name
    who: Literal["subject", "all", "tags", "richest", "poorest"] = "subject"
    terrain: Terrain | None = None
    within: Count | None = None  # Hexagons of the MegaBeast
    evade: StrictBool = False
    amount: Count = 1
    state: Condition | None = None
    damage: Score = 0
    ammunition: Ammunition = "N"
    profile: Id | None = None

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> Self:
        if self.do not in _KEYS:
            raise ValueError(f"do: must be one of {', '.join(_KEYS)}")
        needed, optional = _KEYS[self.do]
        for key, field in type(self).model_fields.items():
            given = key != "do" and getattr(self, key) != field.default
            if key in needed and not given:
                raise ValueError(f"{key}: a {self.do!r} effect needs this key")
            if given and key not in needed + optional:
                raise ValueError(f"{key}: a {self.do!r} effect does not use this key")
        return self


Effects = Annotated[tuple[Effect, ...], Field(max_length=4)]


def require_effects(
    effects: Sequence[Effect], allowed: Collection[str], *, has_subject: bool
) -> None:
    for index, effect in enumerate(effects):
        if effect.do not in allowed:
            raise ValueError(f"effects.{index}.do: here it must be one of {', '.join(allowed)}")
        if not has_subject and effect.who == "subject" and "who" in _KEYS[effect.do][1]:
            raise ValueError(f"effects.{index}.who: an Event has no subject, so say who")
