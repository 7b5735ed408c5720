"""Step 5 of an Order: all that was declared is rolled, and takes effect at once."""

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.dice.rolls import (
    NO_ROLL,
    Hits,
    Roll,
    beast_wounds,
    hits_above,
    hits_kept,
)
from botfray.games.tag_raid.grid.cells import hexagon_of
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import BEAST, EXTRACTION_POINT, Unit
from botfray.games.tag_raid.rules import beast_combat, skills
from botfray.games.tag_raid.rules.attacks import damage_to
from botfray.games.tag_raid.rules.damage import PendingDamage, recover
from botfray.games.tag_raid.rules.neomaterial import extract_by_attacking
from botfray.games.tag_raid.rules.reactions import charges_near, hexagons_acted_in
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.rules.tools import use_up
from botfray.games.tag_raid.rules.volleys import Volley, roll_attack, roll_evade


def resolve(raid: Raid, task: Task) -> None:
    Resolution(raid).run()


class Resolution:
    def __init__(self, raid: Raid) -> None:
        self._raid = raid
        self._order = raid.spent_order
        self._active = raid.active
        self._pending = PendingDamage(raid)
        self._volleys: list[Volley] = []
        self._evasions: dict[int, Roll] = {}  # by unit
        self._caught: list[Unit] = []  # those whose Evade lost a Face to Face Roll
        reacting = [
            raid.unit(declared.unit)
            for declared in self._order.declarations
            if declared.verb != Verb.IDLE and declared.unit != self._active.id
        ]
        # The Miners that spend an Order or an ARO: the Active one, then in Timeline order.
        self._actors = [self._active] + [
            unit for unit in raid.units if unit.is_miner and unit in reacting
        ]

    def run(self) -> None:
        raid = self._raid
        self._roll_dice()
        for volley in self._volleys:
            if volley.victim is not None:
                self._land_on_units(volley, volley.victim)
            elif volley.target == EXTRACTION_POINT:
                extract_by_attacking(raid, self._active, volley.weapon, hits_kept(volley.roll))
        self._clash_with_beast()
        self._detonate_charges()
        self._apply_difficult_terrain()
        if self._order.rested:
            recover(raid, self._active)
        for declared in self._order.declarations:
            if declared.verb == Verb.USE:
                skills.perform(raid, declared, self._pending)
            if declared.means:
                use_up(raid, raid.unit(declared.unit), declared.verb, declared.means)
        self._pending.take_effect()
        dodgers = [miner for miner in self._actors if self._has_evaded(miner)]
        raid.schedule(
            *[Task(Step.DODGE, miner.seat, miner.id) for miner in dodgers], Task(Step.RESPAWNS)
        )

    def _roll_dice(self) -> None:
        raid = self._raid
        for declared in self._order.declarations:
            if declared.verb == Verb.ATTACK:
                volleys = roll_attack(raid, declared)
                self._volleys += volleys
                if not volleys:
                    raid.record(EventKind.VOID, raid.unit(declared.unit))
        for declared in self._order.declarations:
            if declared.verb == Verb.EVADE:
                miner = raid.unit(declared.unit)
                roll = roll_evade(raid, miner, self._volleys)
                if roll is None:
                    raid.record(EventKind.VOID, miner)
                else:
                    self._evasions[miner.id] = roll

    def _hits_on(self, unit: Unit, volley: Volley) -> Hits:
        """Returns the hits that a volley lands on a unit.

        The roll is Face to Face if the unit evades, or is the target and attacks back. Otherwise it
        is a Normal Roll.
        """
        opposed = self._evasions.get(unit.id, NO_ROLL)
        if unit.id in self._evasions and not hits_kept(opposed, volley.roll).total:
            self._caught.append(unit)
        for other in self._volleys:
            if other.attacker is unit is volley.victim and other.victim is volley.attacker:
                opposed = other.roll
        return hits_kept(volley.roll, opposed)

    def _land_on_units(self, volley: Volley, victim: Unit) -> None:
        attacker, weapon = volley.attacker, volley.weapon
        hits = self._hits_on(victim, volley)
        if hits_kept(volley.roll).total:
            self._raid.record(
                EventKind.HIT, attacker, victim=victim, amount=hits.total, value=hits.criticals
            )
        if hits.total:
            self._pending.force_saves(
                victim, hits, weapon.ammunition, volley.shot.damage, attacker.seat
            )
            self._pending.afflict(victim, weapon.state)
        for bystander in volley.bystanders:
            if self._hits_on(bystander, volley).total:
                self._pending.afflict(bystander, "corrosive")

    def _clash_with_beast(self) -> None:
        """Settles the exchange with the MegaBeast, which wins if no die beats its Threat Level."""
        raid, beast, miner = self._raid, self._raid.present_beast, self._active
        if beast is None:
            return
        for volley in self._volleys:
            if volley.target == BEAST:
                hits = hits_above(volley.roll, volley.shot.threat)
                raid.record(EventKind.THREAT, miner, amount=hits.total, value=volley.shot.threat)
                if hits.total:
                    wounds = beast_wounds(hits, volley.weapon.ammunition)
                    beast_combat.wound(raid, beast, miner, wounds, self._pending)
                else:
                    beast_combat.win_exchange(raid, beast, self._pending)
                return
        if not self._order.beast_reacted:
            return
        if miner.id in self._evasions and beast_combat.is_threatening(raid):
            wins = hits_above(self._evasions[miner.id], beast.frontal_threat).total
            raid.record(EventKind.THREAT, miner, amount=wins, value=beast.frontal_threat)
            if wins:
                return
            self._caught.append(miner)
        beast_combat.win_exchange(raid, beast, self._pending)

    def _detonate_charges(self) -> None:
        raid = self._raid
        blasts = [(charge, miner) for miner in self._actors for charge in charges_near(raid, miner)]
        for charge, miner in blasts:
            if charge in raid.units:
                raid.units.remove(charge)
                raid.record(EventKind.DETONATION, charge, cell=charge.cell)
            if not hits_kept(self._evasions.get(miner.id, NO_ROLL)).total:
                weapon = charge.sheet.weapons[0]
                path = self._order.path if miner is self._active else (miner.cell,)
                inside = [cell for cell in path if hexagon_of(cell) == hexagon_of(charge.cell)]
                sheet = Scene(raid, miner, inside[0]).sheet(miner)
                damage = damage_to(sheet, miner, weapon, 0, cover=False)
                self._pending.force_saves(miner, Hits(1, 0), weapon.ammunition, damage, charge.seat)
                self._pending.afflict(miner, weapon.state)

    def _apply_difficult_terrain(self) -> None:
        if self._raid.difficult:
            for miner in self._actors:
                if not set(self._raid.difficult).isdisjoint(hexagons_acted_in(self._raid, miner)):
                    self._pending.afflict(miner, "slowed")

    def _has_evaded(self, miner: Unit) -> bool:
        if miner.id not in self._evasions or miner in self._caught:
            return False
        return miner in self._raid.units and hits_kept(self._evasions[miner.id]).total > 0
