"""What the Active Miner could attack from each cell, and what could attack it there."""

from typing import Final

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.dice.rolls import SAVES_FOR_A_HIT, attack_damage
from botfray.games.tag_raid.grid.cells import CELL_COUNT, hexagon_distance, hexagon_of
from botfray.games.tag_raid.planning.dice import Dice, Odds, failed_save_odds
from botfray.games.tag_raid.planning.stops import AFFLICT, STATES, WOUND, result_of
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import NOBODY
from botfray.games.tag_raid.position.units import BEAST, Unit
from botfray.games.tag_raid.rules import beast_combat
from botfray.games.tag_raid.rules.attacks import (
    Shot,
    burst_of,
    damage_to,
    shot_at_beast,
    shot_at_unit,
    shots_of_mover,
)
from botfray.games.tag_raid.rules.beast_movement import pursue
from botfray.games.tag_raid.rules.sight import Scene

# The first bits of a path's dangers. Those above stand for `Survey.threats`.
BEAST_SEES: Final = 1
DIFFICULT: Final = 2
FOE_SEES: Final = 4  # shifted by a unit's place in `Survey.foes`

NO_STATE: Final = -1

# Results, each with its chance.
Lottery = dict[int, float]


class Attack:
    """One weapon's whole Burst at one target."""

    def __init__(
        self, raid: Raid, attacker: Unit, weapon: Weapon, target: int, shot: Shot, burst: int
    ) -> None:
        self.attacker = attacker
        self.weapon: int = raid.catalogue.weapon_numbers[weapon.id]
        self.target = target
        self.threat = shot.threat
        self.dice = Dice(shot.value, burst, shot.damage, weapon.ammunition)
        state = weapon.state or ("corrosive" if "area-damage" in weapon.traits else None)
        self.state = NO_STATE if state is None else STATES.index(state)
        tools = [raid.catalogue.tools[tool] for tool in attacker.tools if tool]
        self.is_single_use = weapon.id in [tool.weapon for tool in tools if tool.single_use]
        self.bit = 0  # in the masks of its `Survey`


class Survey:
    """Surveys the cells of one Order as they are asked for.

    All that matters about a path is two bit masks, its dangers and its openings, and each is the
    union of those of its cells. So paths with equal masks and ends need to be valued only once.
    """

    def __init__(self, raid: Raid) -> None:
        self.raid = raid
        self.miner = raid.active
        self.foes = [unit for unit in raid.units if unit.seat != self.miner.seat]
        self.threats: list[Attack] = []  # AROs and D-Charges
        self.attacks: list[Attack] = []  # on units and Extraction Points
        self._threat_bits: dict[object, int] = {}
        self._opening_bits: dict[object, int] = {}
        self._dangers = [-1] * CELL_COUNT
        self._openings = [-1] * CELL_COUNT
        self._lured: dict[int, Raid] = {}
        self._hunts: dict[int, list[Attack]] = {}
        self._harms: dict[int, Lottery] = {}

    def dangers(self, cell: int) -> int:
        if self._dangers[cell] < 0:
            self._dangers[cell] = self._find_dangers(cell)
        return self._dangers[cell]

    def openings(self, cell: int) -> int:
        if self._openings[cell] < 0:
            self._openings[cell] = self._find_openings(cell)
        return self._openings[cell]

    def lured(self, cell: int) -> Raid:
        """Returns the position after the MegaBeast has reacted to a Move that ends on the cell."""
        raid = self._lured.get(cell)
        if raid is None:
            raid = self._lured[cell] = self.raid.clone()
            beast, order = raid.beast, raid.spent_order
            assert beast is not None
            assert beast.behavior is not None
            raid.active.cell, order.beast_reacted = cell, True
            if beast.behavior.moves:
                pursue(raid, beast, raid.active)
        return raid

    def hunts(self, raid: Raid, cell: int) -> list[Attack]:
        """Lists the Attacks on the MegaBeast from a cell, in this survey's raid or a lured one."""
        beast = raid.present_beast
        if beast is None:
            return []
        has_reacted = raid.spent_order.beast_reacted
        key = ((beast.hole * 6 + beast.facing) * 2 + has_reacted) * CELL_COUNT + cell
        hunts = self._hunts.get(key)
        if hunts is None:
            hunts = self._hunts[key] = []
            scene = Scene(raid, raid.active, cell)
            sheet = scene.sheet(scene.mover)
            for weapon in sheet.weapons:
                shot = shot_at_beast(scene, weapon)
                if shot is not None:
                    if has_reacted and beast.behavior and not beast.behavior.uses_skill:
                        shot = Shot(shot.value, 0, beast.frontal_threat)
                    burst = burst_of(sheet, weapon, reacting=False)
                    hunts.append(Attack(raid, self.miner, weapon, BEAST, shot, burst))
        return hunts

    def harm(self, raid: Raid, path: tuple[int, ...]) -> Lottery:
        """Returns what the MegaBeast does if it wins: its ARO, or its answer to a failed Attack."""
        beast, order = raid.present_beast, raid.spent_order
        if beast is None:
            return {}
        uses_skill = order.beast_reacted and bool(beast.behavior and beast.behavior.uses_skill)
        distances = 0
        for cell in path[-1:] if uses_skill else path:
            distances |= 1 << hexagon_distance(beast.hole, cell)
        key = 2 * distances + order.beast_reacted
        harm = self._harms.get(key)
        if harm is None:
            harm = self._harms[key] = {}
            if uses_skill:
                self._add_skill(harm, beast, distances)
            elif order.attack_card or not order.beast_reacted:
                self._add_card(harm, beast, order.attack_card, distances, 1.0)
            else:
                deck = beast.attacks.hidden or beast.attacks.discards
                for card in sorted(set(deck)):
                    self._add_card(harm, beast, card, distances, deck.count(card) / len(deck))
        return harm

    def _find_dangers(self, cell: int) -> int:
        raid, miner = self.raid, self.miner
        scene, order, beast = Scene(raid, miner, cell), raid.spent_order, raid.present_beast
        dangers = DIFFICULT if hexagon_of(cell) in raid.difficult else 0
        may_react = beast is not None and beast.behavior is not None and not order.beast_reacted
        if may_react and scene.is_seen_by_beast():
            dangers |= BEAST_SEES
        for place, foe in enumerate(self.foes):
            if foe.kind == "charge":
                if hexagon_of(cell) == hexagon_of(foe.cell):
                    charge = foe.sheet.weapons[0]
                    blast = Shot(20, damage_to(miner.sheet, miner, charge, 0, cover=False))
                    dangers |= self._threat_bit(foe, charge, blast)
                continue
            if scene.sees(foe, miner):
                dangers |= FOE_SEES << place
            declared = order.declaration_of(foe.id)
            if foe.blocked or (declared is not None and declared.verb != Verb.ATTACK):
                continue
            for weapon in foe.sheet.weapons:
                if weapon.reacts and (declared is None or declared.means == weapon.id):
                    shot = shot_at_unit(scene, foe, weapon, miner)
                    if shot is not None:
                        dangers |= self._threat_bit(foe, weapon, shot)
        return dangers

    def _threat_bit(self, foe: Unit, weapon: Weapon, shot: Shot) -> int:
        key = (foe.id, weapon.id, shot)
        if key not in self._threat_bits:
            burst = burst_of(foe.sheet, weapon, reacting=True)
            threat = Attack(self.raid, foe, weapon, self.miner.id, shot, burst)
            threat.bit = self._threat_bits[key] = FOE_SEES << len(self.foes) + len(self.threats)
            self.threats.append(threat)
        return self._threat_bits[key]

    def _find_openings(self, cell: int) -> int:
        raid, miner, bits = self.raid, self.miner, self._opening_bits
        scene, openings = Scene(raid, miner, cell), 0
        for weapon in miner.sheet.weapons:
            for target, shot in shots_of_mover(scene, weapon).items():
                key = (weapon.id, target, shot)
                if key not in bits:
                    bits[key] = 1 << len(bits)
                    if target != BEAST:
                        burst = burst_of(miner.sheet, weapon, reacting=False)
                        self.attacks.append(Attack(raid, miner, weapon, target, shot, burst))
                        self.attacks[-1].bit = bits[key]
                openings |= bits[key]
        beast = raid.present_beast
        if beast is not None and hexagon_distance(beast.hole, cell) <= 2:
            # Paths that come nearer to the MegaBeast risk more, so they must not count as equal.
            openings |= bits.setdefault(hexagon_distance(beast.hole, cell), 1 << len(bits))
        return openings

    def _add_skill(self, harm: Lottery, beast: Beast, distances: int) -> None:
        for effect in beast.species.skill.effects:
            if effect.within is None or distances < 2 << effect.within:
                saves = effect.amount * SAVES_FOR_A_HIT[effect.ammunition]
                self._add_hit(harm, saves, effect.damage, effect.ammunition, effect.state, 1.0)

    def _add_card(
        self, harm: Lottery, beast: Beast, card: str, distances: int, odds: float
    ) -> None:
        attack, boosts = beast_combat.attack_of(self.raid, beast, card)
        farthest = attack.reach[1] + sum([boost.reach for boost in boosts])
        if (distances & (2 << farthest) - 1) >> attack.reach[0]:
            saves = (1 + sum([boost.hits for boost in boosts])) * SAVES_FOR_A_HIT[attack.ammunition]
            force = attack.damage + sum([boost.damage for boost in boosts]) if attack.damage else 0
            self._add_hit(harm, saves, force, attack.ammunition, attack.state, odds)

    def _add_hit(
        self, harm: Lottery, saves: int, force: int, ammunition: str, state: str | None, odds: float
    ) -> None:
        miner = self.miner
        damage = attack_damage(force, ammunition, miner.sheet.armor, frozen=miner.frozen)
        wounds: Odds = failed_save_odds(saves if damage else 0, damage)
        for amount in range(1, len(wounds.amounts)):
            result = result_of(WOUND, miner.id, NOBODY) + min(amount, miner.wounds)
            harm[result] = harm.get(result, 0.0) + odds * wounds.amounts[amount]
        if state is not None:
            result = result_of(AFFLICT, miner.id) + STATES.index(state)
            harm[result] = harm.get(result, 0.0) + odds * (1 - wounds.at_least(miner.wounds))
