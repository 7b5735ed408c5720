"""The exact odds of an Attack in a given position, for bots."""

from fractions import Fraction
from typing import Final, NamedTuple

from botfray.errors import UsageError, unknown
from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.dice.chances import (
    Distribution,
    beast_wound_chances,
    capped,
    hit_chance,
    saving_roll_chances,
    wound_chances,
)
from botfray.games.tag_raid.dice.rolls import Strike
from botfray.games.tag_raid.position.units import BEAST, EXTRACTION_POINT, Unit
from botfray.games.tag_raid.rules.attacks import burst_of, shot_at_unit, shots_of_mover
from botfray.games.tag_raid.rules.neomaterial import MOST_FROM_AN_ATTACK
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.rules.volleys import evade_value
from botfray.games.tag_raid.state import TagRaidState
from botfray.rules.state import State

EVADE: Final = "evade"
_UNHURT: Final = (Fraction(1),)


class Odds(NamedTuple):
    """The odds of an Attack. A distribution gives the chance of 0, 1, 2 and so on, up to a kill."""

    hit: Fraction  # the chance that at least one success stands
    inflicted: Distribution  # Wounds; or Teseum, from an Extraction Point
    suffered: Distribution  # Wounds, from the target's reply


def attack_odds(
    state: State,
    attacker: int,
    weapon: str,
    target: int,
    *,
    origin: int | None = None,
    dice: int | None = None,
    reply: str | None = None,
) -> Odds:
    """Returns the odds if `attacker`, as the Active Miner, attacks `target`. Both are ids.

    `origin` is by default the attacker's cell, and `dice` its whole Burst. `reply` is the ARO of
    the target: None, "evade", or a weapon, which is used on the attacker at `origin`. So to judge
    an ARO of your own, pass the enemy as the attacker. The MegaBeast's answer, which comes with
    the chance 1 - `hit`, is not in `suffered`. Raises if the Attack cannot be made.
    """
    assert isinstance(state, TagRaidState)
    raid = state.raid
    units = {unit.id: unit for unit in raid.units}
    if attacker not in units:
        raise unknown("attacker", attacker, [str(each) for each in units])
    miner = units[attacker]
    if origin is not None and origin not in raid.board.heights:
        raise UsageError(f"Cell {origin} is on no tile.")
    scene = Scene(raid, miner, miner.cell if origin is None else origin)
    used = _weapon(scene.sheet(miner), weapon)
    shot = shots_of_mover(scene, used).get(target)
    if shot is None:
        raise UsageError(f"Unit {attacker} cannot attack {target} with the {used.name} from there.")
    burst = burst_of(scene.sheet(miner), used, reacting=False)
    if dice is not None and not 1 <= dice <= burst:
        raise UsageError(f"The {used.name} has from 1 to {burst} dice here, not {dice}.")
    strike = Strike(shot.value, dice or burst, shot.damage, used.ammunition)
    if target == EXTRACTION_POINT:
        teseum = capped(saving_roll_chances(strike), MOST_FROM_AN_ATTACK)
        return Odds(1 - teseum[0], teseum, _UNHURT)
    if target == BEAST and raid.beast is not None:
        wounds = capped(beast_wound_chances(strike, shot.threat), raid.beast.wounds)
        return Odds(1 - wounds[0], wounds, _UNHURT)
    victim = units[target]
    answer = _answer(scene, victim, reply)
    return Odds(
        hit_chance(strike.value, strike.burst, answer.value, answer.burst),
        capped(wound_chances(strike, answer.value, answer.burst), victim.wounds),
        capped(wound_chances(answer, strike.value, strike.burst), miner.wounds),
    )


def _answer(scene: Scene, victim: Unit, reply: str | None) -> Strike:
    """Returns the target's reply as a strike. One that it could not make has no dice."""
    nothing = Strike(0, 0, 0, "N")
    if reply is None or victim.blocked:
        return nothing
    if reply == EVADE:
        value = evade_value([scene], victim, [scene.mover])
        return Strike(value, 1, 0, "N") if victim.is_miner else nothing
    weapon = _weapon(victim.sheet, reply)
    shot = shot_at_unit(scene, victim, weapon, scene.mover)
    if shot is None or not weapon.reacts or victim.kind == "charge":
        return nothing
    burst = burst_of(victim.sheet, weapon, reacting=True)
    return Strike(shot.value, burst, shot.damage, weapon.ammunition)


def _weapon(sheet: Sheet, weapon_id: str) -> Weapon:
    for weapon in sheet.weapons:
        if weapon.id == weapon_id:
            return weapon
    raise unknown("weapon", weapon_id, [weapon.id for weapon in sheet.weapons])
