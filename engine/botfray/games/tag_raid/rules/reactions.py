"""Automatic Reaction Orders: who may declare one, which, and where an Attack takes place."""

from typing import Final

from botfray.games.tag_raid.actions import EVADE, IDLE, Choice, Verb, pack
from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.grid.cells import distance, hexagon_of
from botfray.games.tag_raid.position.order import Declaration
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.attacks import (
    Shot,
    caught_in_area,
    longest_range,
    needs_line,
    shot_at_unit,
)
from botfray.games.tag_raid.rules.movement import allowance
from botfray.games.tag_raid.rules.sight import Scene, scenes_of_order
from botfray.games.tag_raid.rules.skills import list_uses

FIRST_WINDOW: Final = 1
SECOND_WINDOW: Final = 2


def check_for_aros(raid: Raid, task: Task) -> None:
    """Asks for AROs. Each unit is asked once, in the first window in which it has the right."""
    order, active = raid.spent_order, raid.active
    own = order.declaration_of(active.id)
    if own is not None and own.verb not in (Verb.MOVE, Verb.ATTACK):
        return
    scenes = scenes_of_order(raid)
    asked = [
        Task(Step.REACT, unit.seat, unit.id, task.number)
        for unit in raid.units
        if unit.seat != active.seat
        and (unit.is_miner or unit.kind == "turret")
        and not unit.blocked
        and order.declaration_of(unit.id) is None
        and _has_right(raid, scenes, unit)
    ]
    raid.schedule(*asked, Task(Step.BEAST_ARO, active.seat))


def list_reactions(raid: Raid, task: Task) -> list[int]:
    unit, active, scenes = raid.unit(task.unit), raid.active, scenes_of_order(raid)
    has_line = sees_active(scenes, unit)
    # Until the second Skill is known, whatever that could bring about may be declared.
    is_open = task.number == FIRST_WINDOW and not active.blocked
    actions = [
        pack(Verb.ATTACK, raid.catalogue.weapon_numbers[weapon.id])
        for weapon in unit.sheet.weapons
        if weapon.reacts
        and (unit.is_miner or weapon.kind == "ranged")
        and (
            _has_a_shot(scenes, unit, weapon)
            or (has_line and is_open and _may_come_within_range(scenes[0], unit, weapon))
        )
    ]
    if has_line:
        actions += list_uses(raid, unit, reacting=True)
    if unit.is_miner and (is_open or _has_cause_to_evade(raid, unit) or charges_near(raid, unit)):
        actions.append(EVADE)
    return [*actions, IDLE]


def sees_active(scenes: list[Scene], unit: Unit) -> bool:
    for scene in scenes:  # noqa: SIM110
        if scene.sees(unit, scene.mover):
            return True
    return False


def shares_hexagon_with_active(raid: Raid, unit: Unit) -> bool:
    return hexagon_of(unit.cell) in [hexagon_of(cell) for cell in raid.spent_order.path]


def hexagons_acted_in(raid: Raid, miner: Unit) -> list[int]:
    order = raid.spent_order
    return [hexagon_of(cell) for cell in (order.path if miner.id == order.unit else (miner.cell,))]


def charges_near(raid: Raid, miner: Unit) -> list[Unit]:
    """Lists the enemy D-Charges that this Miner's Order or ARO sets off."""
    return [
        unit
        for unit in raid.units
        if unit.kind == "charge"
        and unit.seat != miner.seat
        and hexagon_of(unit.cell) in hexagons_acted_in(raid, miner)
    ]


def measure(raid: Raid, task: Task) -> None:
    """Asks each ARO Attack to pick its point on the whole path, now that both Skills are known."""
    order = raid.spent_order
    attackers = [
        raid.unit(declared.unit)
        for declared in order.declarations
        if declared.verb == Verb.ATTACK and declared.unit != order.unit
    ]
    raid.schedule(*[Task(Step.POINT, unit.seat, unit.id) for unit in attackers])


def list_points(raid: Raid, task: Task) -> list[int]:
    """Lists one cell of the path for each different shot. With none, the Attack is void."""
    unit = raid.unit(task.unit)
    weapon = raid.catalogue.weapons[raid.spent_order.declared_by(unit.id).means]
    points: dict[tuple[Shot, int], int] = {}
    for scene in scenes_of_order(raid):
        shot = shot_at_unit(scene, unit, weapon, scene.mover)
        if shot is not None:
            area = hexagon_of(scene.cell) if "area-damage" in weapon.traits else 0
            points.setdefault((shot, area), scene.cell)
    return [pack(Verb.POINT, 0, cell) for cell in points.values()]


def pick_point(raid: Raid, task: Task, choice: Choice) -> None:
    weapon = raid.spent_order.declared_by(task.unit).means
    raid.spent_order.declare(Declaration(task.unit, Verb.ATTACK, weapon, choice.cell))


def _has_right(raid: Raid, scenes: list[Scene], unit: Unit) -> bool:
    if sees_active(scenes, unit) or (unit.is_miner and _has_cause_to_evade(raid, unit)):
        return True
    blind = [weapon for weapon in unit.sheet.weapons if weapon.reacts and not needs_line(weapon)]
    return len([weapon for weapon in blind if _has_a_shot(scenes, unit, weapon)]) > 0


def _has_a_shot(scenes: list[Scene], unit: Unit, weapon: Weapon) -> bool:
    for scene in scenes:  # noqa: SIM110
        if shot_at_unit(scene, unit, weapon, scene.mover) is not None:
            return True
    return False


def _may_come_within_range(scene: Scene, unit: Unit, weapon: Weapon) -> bool:
    active = scene.mover
    if weapon.kind == "program" and not active.sheet.hackable:
        return False
    if weapon.kind == "ranged" and [foe for foe in scene.foes_touching(unit) if foe is not active]:
        return False
    steps = allowance(active, 1)
    return steps > 0 and distance(unit.cell, active.cell) - steps <= longest_range(
        scene.raid, weapon
    )


def _has_cause_to_evade(raid: Raid, unit: Unit) -> bool:
    if shares_hexagon_with_active(raid, unit):
        return True
    attack = raid.spent_order.declaration_of(raid.spent_order.unit)
    if attack is None or attack.verb != Verb.ATTACK:
        return False
    scene, weapon = Scene(raid, raid.active, attack.cell), raid.catalogue.weapons[attack.means]
    for target in raid.units:
        if target.id in attack.targets and (
            target is unit or unit in caught_in_area(scene, scene.mover, weapon, target)
        ):
            return True
    return False
