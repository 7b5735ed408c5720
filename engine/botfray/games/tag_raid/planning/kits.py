"""What a Miner's weapons can be expected to do, by the kinds of firing line that it can reach."""

from typing import Final

from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.dice.rolls import COVER, attack_damage
from botfray.games.tag_raid.planning.atlas import BANDS, CONTACT, LONG, SHORT
from botfray.games.tag_raid.planning.dice import Dice
from botfray.games.tag_raid.rules.attacks import PENALTY, burst_of
from botfray.games.tag_raid.rules.beast_combat import TROPHY
from botfray.games.tag_raid.rules.neomaterial import MOST_FROM_AN_ATTACK

# The opponents against which a kit is summed up for the network.
_USUAL_ARMOR: Final = 6
_USUAL_THREAT: Final = 8
_USUAL_REPLY: Final = 12
_USUAL_WOUNDS: Final = 3
_KITS_KEPT: Final = 2_000
_PROSPECTS_KEPT: Final = 200  # by each kit


class Prospect:
    """The best Attack of an Order: the Wounds or T-Bezoar to expect, and the chance to kill."""

    def __init__(self, gain: float, kill: float, loss: float) -> None:
        self.gain = gain
        self.kill = kill
        self.loss = loss  # the Wounds to expect from the reply


NO_PROSPECT: Final = Prospect(0.0, 0.0, 0.0)


class Arm:
    """A weapon in one range band, with its bearer's modifiers added."""

    def __init__(self, sheet: Sheet, weapon: Weapon, band: int) -> None:
        is_close = band == CONTACT
        self.value: int = sheet.close if is_close else sheet.ranged + weapon.ranges[band]
        self.damage: int = weapon.damage + (sheet.close_damage if is_close else sheet.ranged_damage)
        self.burst = burst_of(sheet, weapon, reacting=False)
        self.reply_burst = burst_of(sheet, weapon, reacting=True)
        self.ammunition: str = weapon.ammunition
        self.ignores_armor: bool = "armor-0" in weapon.traits
        self.unopposed = Dice(self.value, self.burst, 0, self.ammunition)

    def dice(self, armor: int, penalty: int, *, cover: bool, reacting: bool) -> Dice:
        armor = 0 if self.ignores_armor else armor
        return Dice(
            self.value - penalty - (COVER if cover else 0),
            self.reply_burst if reacting else self.burst,
            attack_damage(self.damage, self.ammunition, armor, cover=cover),
            self.ammunition,
        )


class Kit:
    """A sheet's weapons, sorted by range band. Get one from `kit_of`."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        guns = [weapon for weapon in sheet.weapons if weapon.kind == "ranged"]
        self._arms = [
            [Arm(sheet, gun, band) for gun in guns if band < len(gun.ranges)]
            for band in range(CONTACT)
        ]
        self._arms.append(
            [Arm(sheet, weapon, CONTACT) for weapon in sheet.weapons if weapon.kind == "close"]
        )
        self._camouflage = PENALTY if "ranged-attack-3" in sheet.traits else 0
        self._duels: dict[Kit, dict[int, Prospect]] = {}
        self._hunts: dict[int, Prospect] = {}
        self._prospects = 0
        swings = [arm.unopposed.on_extraction_point() for arm in self._arms[CONTACT]]
        self.digging: float = 1.0 + sheet.extraction
        self.digging += max([0.0, *[odds.mean(MOST_FROM_AN_ATTACK) for odds in swings]])
        self.summary = self._sum_up()

    def duel(self, foe: "Kit", lines: int, wounds: int, *, can_react: bool) -> Prospect:
        """Returns the best Attack on a foe with that many Wounds, along `Atlas.firing_lines`."""
        duels = self._duels.get(foe)
        if duels is None:
            duels = self._duels[foe] = {}
        key = wounds << 21 | lines << 1 | int(can_react)
        best = duels.get(key)
        if best is None:
            best = NO_PROSPECT
            for kind in range(4 * BANDS):
                if lines >> kind & 1:
                    found = self._duel(foe, kind, wounds, can_react)
                    if found.gain - found.loss > best.gain - best.loss:
                        best = found
            duels[key] = best
            self._count_prospect()
        return best

    def hunt(self, bands: int, threat: int, wounds: int) -> Prospect:
        """Returns the best Attack on the MegaBeast from any range band of a bit mask."""
        key = (wounds << 8 | threat) << BANDS | bands
        best = self._hunts.get(key)
        if best is None:
            best = NO_PROSPECT
            for band in range(BANDS):
                if bands >> band & 1:
                    for arm in self._arms[band]:
                        odds = arm.unopposed.on_beast(threat)
                        kill = odds.at_least(wounds)
                        if odds.mean(wounds) + TROPHY * kill > best.gain:
                            best = Prospect(odds.mean(wounds) + TROPHY * kill, kill, 0.0)
            self._hunts[key] = best
            self._count_prospect()
        return best

    def _count_prospect(self) -> None:
        self._prospects += 1
        if self._prospects > _PROSPECTS_KEPT:
            self._duels, self._hunts, self._prospects = {}, {}, 0

    def _duel(self, foe: "Kit", kind: int, wounds: int, can_react: bool) -> Prospect:
        band, has_cover, is_unseen = kind >> 2, kind & 2 != 0, kind & 1 != 0
        value, burst = foe.sheet.evade - (PENALTY if is_unseen else 0), int(can_react)
        reply: Dice | None = None
        if can_react and not is_unseen:
            for arm in foe._arms[band]:
                dice = arm.dice(self.sheet.armor, self._penalty(band), cover=False, reacting=True)
                if reply is None or dice.value * dice.burst > value * burst:
                    reply, value, burst = dice, dice.value, dice.burst
        best = NO_PROSPECT
        for arm in self._arms[band]:
            dice = arm.dice(foe.sheet.armor, foe._penalty(band), cover=has_cover, reacting=False)
            odds = dice.on_unit(value, burst)
            if odds.mean(wounds) > best.gain:
                loss = 0.0
                if reply is not None:
                    loss = reply.on_unit(dice.value, dice.burst).mean(_USUAL_WOUNDS)
                best = Prospect(odds.mean(wounds), odds.at_least(wounds), loss)
        return best

    def _penalty(self, band: int) -> int:
        return 0 if band == CONTACT else self._camouflage

    def _sum_up(self) -> list[float]:
        """Returns the network's inputs for this kit. They name no card, so any pack has them."""
        sheet, inputs = self.sheet, [self.digging - 1.7]
        for band in (SHORT, SHORT + 1, LONG, CONTACT):
            bezoar = wounds = 0.0
            for arm in self._arms[band]:
                dice = arm.dice(_USUAL_ARMOR, 0, cover=False, reacting=False)
                bezoar = max(bezoar, arm.unopposed.on_beast(_USUAL_THREAT).mean(6))
                wounds = max(wounds, dice.on_unit(_USUAL_REPLY, 1).mean(_USUAL_WOUNDS))
            inputs += [bezoar, 2 * wounds]
        states = [weapon.state for weapon in sheet.weapons]
        return [
            *inputs,
            max([1, *[arm.reply_burst for arm in self._arms[SHORT]]]) / 2,
            (sheet.armor - _USUAL_ARMOR) / 2,
            (sheet.evade - 10) / 3,
            float(sheet.move[0] - 3),
            float(sheet.wounds - _USUAL_WOUNDS),
            float(sheet.secured),
            self._camouflage / PENALTY,
            float("blocked" in states),
            float("slowed" in states or "frozen" in states),
            float("slowed" in sheet.immune),
        ]


_KITS: Final[dict[Sheet, Kit]] = {}


def kit_of(sheet: Sheet) -> Kit:
    kit = _KITS.get(sheet)
    if kit is None:
        if len(_KITS) >= _KITS_KEPT:
            _KITS.clear()
        kit = _KITS[sheet] = Kit(sheet)
    return kit
