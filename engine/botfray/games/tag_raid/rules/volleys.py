"""The dice of an Order: each declared Attack and Evade is checked, and rolled."""

from typing import NamedTuple

from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.dice.rolls import Roll, hits_kept
from botfray.games.tag_raid.grid.cells import NOWHERE
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.order import Declaration
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import BEAST, Unit
from botfray.games.tag_raid.rules.attacks import (
    PENALTY,
    Shot,
    burst_of,
    caught_in_area,
    shot_at_unit,
    shots_of_mover,
)
from botfray.games.tag_raid.rules.beast_combat import is_threatening
from botfray.games.tag_raid.rules.neomaterial import points_within_reach
from botfray.games.tag_raid.rules.reactions import (
    charges_near,
    sees_active,
    shares_hexagon_with_active,
)
from botfray.games.tag_raid.rules.sight import Scene, scenes_of_order


class Volley(NamedTuple):
    """The dice of one Attack that go to one target."""

    attacker: Unit
    weapon: Weapon
    target: int
    victim: Unit | None  # None for the MegaBeast and for an Extraction Point
    bystanders: list[Unit]  # those that Area Damage reaches, the victim among them
    shot: Shot
    roll: Roll

    def affects(self, unit: Unit) -> bool:
        return unit is self.victim or unit in self.bystanders


def roll_attack(raid: Raid, declared: Declaration) -> list[Volley]:
    """Rolls a volley for each target, or none if the Attack fails to meet its requirements."""
    attacker, active = raid.unit(declared.unit), raid.active
    weapon = raid.catalogue.weapons[declared.means]
    if declared.cell == NOWHERE:
        return []
    scene = Scene(raid, active, declared.cell)
    if attacker is active:
        shots = shots_of_mover(scene, weapon)
        return [
            _roll_volley(scene, attacker, weapon, target, shot, declared.targets.count(target))
            for target, shot in shots.items()
            if target in declared.targets
        ]
    reply = shot_at_unit(scene, attacker, weapon, active)
    if reply is None:
        return []
    burst = burst_of(attacker.sheet, weapon, reacting=True)
    return [_roll_volley(scene, attacker, weapon, active.id, reply, burst)]


def _roll_volley(
    scene: Scene, attacker: Unit, weapon: Weapon, target: int, shot: Shot, burst: int
) -> Volley:
    raid = scene.raid
    victim: Unit | None = None
    bystanders: list[Unit] = []
    if target < BEAST:
        victim = raid.unit(target)
        cell, bystanders = scene.where(victim), caught_in_area(scene, attacker, weapon, victim)
    elif target == BEAST and raid.beast is not None:
        cell = raid.beast.hole
    else:
        cell = points_within_reach(scene)[0]
    roll = Roll(shot.value, raid.roll(burst))
    raid.record(
        EventKind.ATTACK_ROLL,
        attacker,
        victim=victim,
        target=target,
        card=weapon.id,
        origin=scene.where(attacker),
        cell=cell,
        value=roll.value,
        dice=roll.dice,
        amount=hits_kept(roll).total,
    )
    return Volley(attacker, weapon, target, victim, bystanders, shot, roll)


def roll_evade(raid: Raid, miner: Unit, volleys: list[Volley]) -> Roll | None:
    """Rolls once against all Attacks, or returns None if a Reactive Miner has nothing to evade."""
    attackers = [volley.attacker for volley in volleys if volley.affects(miner)]
    is_beside = miner is not raid.active and shares_hexagon_with_active(raid, miner)
    if not (miner is raid.active or attackers or is_beside or charges_near(raid, miner)):
        return None
    scenes = scenes_of_order(raid)
    is_prey = miner is raid.active and raid.spent_order.attack_card != "" and is_threatening(raid)
    value = evade_value(scenes, miner, attackers, is_beside=is_beside, is_prey=is_prey)
    roll = Roll(value, raid.roll(1))
    passed = hits_kept(roll).total
    raid.record(
        EventKind.EVADE_ROLL, miner, cell=miner.cell, value=value, dice=roll.dice, amount=passed
    )
    return roll


def evade_value(
    scenes: list[Scene],
    miner: Unit,
    attackers: list[Unit],
    *,
    is_beside: bool = False,
    is_prey: bool = False,
) -> int:
    """Returns the Success Value of an Evade. The penalty counts once, however many its reasons."""
    is_blind = is_beside and not sees_active(scenes, miner)
    if is_prey:  # the MegaBeast attacks it
        is_blind = is_blind or not [scene for scene in scenes if scene.sees_beast()]
    for attacker in attackers:
        is_blind = is_blind or not [scene for scene in scenes if scene.sees(miner, attacker)]
    return miner.sheet.evade - (PENALTY if is_blind or scenes[0].is_outnumbered(miner) else 0)
