"""The requirements and modifiers of Attacks."""

from typing import Final, NamedTuple

from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.dice.rolls import COVER, attack_damage
from botfray.games.tag_raid.grid.cells import CELL_COUNT, distance, hexagon_distance, hexagon_of
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import BEAST, EXTRACTION_POINT, Unit
from botfray.games.tag_raid.rules.neomaterial import can_attack_extraction_point
from botfray.games.tag_raid.rules.sight import Scene

PENALTY: Final = 3
_MOST_DICE: Final = 6

Ranges = tuple[int, int, int]  # the last cell of Short, Mid and Long, as the pack gives them


class Shot(NamedTuple):
    """An Attack on one target, from one point, that meets its requirements."""

    value: int  # the Success Value
    damage: int = 0  # the Attack Damage
    threat: int = 0  # what a die must beat, against the MegaBeast


def burst_of(sheet: Sheet, weapon: Weapon, *, reacting: bool) -> int:
    total_reaction = "total-reaction" in weapon.traits or "total-reaction" in sheet.traits
    burst = 1 if reacting and not total_reaction else weapon.burst
    if weapon.kind == "ranged":
        burst += sheet.burst
    return max(1, min(burst, _MOST_DICE))


def needs_line(weapon: Weapon) -> bool:
    return "no-lof" not in weapon.traits


def longest_range(raid: Raid, weapon: Weapon) -> int:
    """Returns a weapon's range in cells. For a program it is an upper bound on its Hexagons."""
    if weapon.kind == "close":
        return 1
    if weapon.kind == "program":
        return 3 * weapon.reach + 2
    bands = raid.catalogue.pack.ranges
    return bands[len(weapon.ranges) - 1] if len(weapon.ranges) <= len(bands) else CELL_COUNT


def range_band(ranges: Ranges, cells: int) -> int:
    """Returns 0 for Short, 1 for Mid, 2 for Long and 3 for Out of Range."""
    short, mid, long = ranges
    return 0 if cells <= short else 1 if cells <= mid else 2 if cells <= long else 3


def range_modifier(raid: Raid, weapon: Weapon, cells: int) -> int | None:
    """Returns the weapon's modifier at that distance, or None if it does not reach."""
    band = range_band(raid.catalogue.pack.ranges, cells)
    return weapon.ranges[band] if band < len(weapon.ranges) else None


def shot_at_unit(scene: Scene, attacker: Unit, weapon: Weapon, target: Unit) -> Shot | None:
    origin, spot = scene.where(attacker), scene.where(target)
    cover = False
    if weapon.kind == "close":
        if not scene.touches(attacker, spot):
            return None
        value, damage = _close_value(scene, attacker), scene.sheet(attacker).close_damage
    elif weapon.kind == "program":
        if not target.sheet.hackable or hexagon_distance(origin, spot) > weapon.reach:
            return None
        if needs_line(weapon) and not scene.sees(attacker, target):
            return None
        value, damage = scene.sheet(attacker).will, 0
    else:
        modifier = range_modifier(scene.raid, weapon, distance(origin, spot))
        if modifier is None or (needs_line(weapon) and not scene.sees(attacker, target)):
            return None
        if scene.foes_touching(attacker):
            return None
        cover = needs_line(weapon) and scene.has_cover(target, attacker)
        value = scene.sheet(attacker).ranged + modifier - (COVER if cover else 0)
        if "ranged-attack-3" in scene.sheet(target).traits:
            value -= PENALTY
        damage = scene.sheet(attacker).ranged_damage
    if not weapon.damage:
        return Shot(value)
    return Shot(value, damage_to(scene.sheet(target), target, weapon, damage, cover=cover))


def damage_to(sheet: Sheet, target: Unit, weapon: Weapon, bonus: int, *, cover: bool) -> int:
    armor = 0 if "armor-0" in weapon.traits else sheet.armor
    return attack_damage(
        weapon.damage + bonus, weapon.ammunition, armor, frozen=target.frozen, cover=cover
    )


def shot_at_beast(scene: Scene, weapon: Weapon) -> Shot | None:
    raid, attacker = scene.raid, scene.mover
    beast = raid.present_beast
    if beast is None or weapon.kind == "program" or not weapon.damage:
        return None
    if weapon.kind == "close":
        if not beast.touches(scene.cell):
            return None
        value = _close_value(scene, attacker)
    else:
        modifier = range_modifier(raid, weapon, beast.range_to(scene.cell))
        if modifier is None or scene.foes_touching(attacker):
            return None
        if needs_line(weapon) and not scene.has_line_to_hole(beast.hole):
            return None
        value = scene.sheet(attacker).ranged + modifier
    is_attacking = raid.order is not None and raid.order.attack_card != ""
    return Shot(
        value, 0, beast.frontal_threat if is_attacking else beast.threat_towards(scene.cell)
    )


def shots_of_mover(scene: Scene, weapon: Weapon) -> dict[int, Shot]:
    """Returns the shot at each target that the Active Miner can attack from this point."""
    mover = scene.mover
    shots: dict[int, Shot] = {}
    for unit in scene.raid.units:
        if unit.seat != mover.seat:
            shot = shot_at_unit(scene, mover, weapon, unit)
            if shot is not None:
                shots[unit.id] = shot
    shot = shot_at_beast(scene, weapon)
    if shot is not None:
        shots[BEAST] = shot
    if weapon.kind == "close" and weapon.damage and can_attack_extraction_point(scene):
        shots[EXTRACTION_POINT] = Shot(_close_value(scene, mover))
    return shots


def caught_in_area(scene: Scene, attacker: Unit, weapon: Weapon, target: Unit) -> list[Unit]:
    """Lists the Miners that Area Damage reaches, the target among them."""
    if "area-damage" not in weapon.traits:
        return []
    hexagon = hexagon_of(scene.where(target))
    return [
        unit
        for unit in scene.raid.units
        if unit.is_miner and unit is not attacker and hexagon_of(scene.where(unit)) == hexagon
    ]


def _close_value(scene: Scene, attacker: Unit) -> int:
    return scene.sheet(attacker).close - (PENALTY if scene.is_outnumbered(attacker) else 0)
