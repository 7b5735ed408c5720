"""Values the exchange of fire along one path, for each second Skill of the Active Miner."""

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.dice.rolls import D20
from botfray.games.tag_raid.planning.dice import Dice
from botfray.games.tag_raid.planning.stops import (
    AFFLICT,
    DIG,
    HUNT,
    STATES,
    USE_SKILL,
    USE_UP_WEAPON,
    WOUND,
    Stop,
    result_of,
)
from botfray.games.tag_raid.planning.survey import DIFFICULT, FOE_SEES, NO_STATE, Attack, Survey
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import BEAST, EXTRACTION_POINT, Unit
from botfray.games.tag_raid.rules.attacks import PENALTY
from botfray.games.tag_raid.rules.neomaterial import MOST_FROM_AN_ATTACK


class Exchange:
    """Each foe that can shoot takes its best shot, unless it has declared something else.

    `idle` is what the Miner then expects with no second Skill, and the methods return what a Skill
    adds to that. `raid` has the MegaBeast as it is after its ARO, and `prices` values the results.
    """

    def __init__(
        self, survey: Survey, prices: Stop, raid: Raid, path: tuple[int, ...], dangers: int
    ) -> None:
        self._survey = survey
        self._prices = prices
        self._raid = raid
        self._dangers = dangers
        self._shots: list[Attack] = []
        self._losses: list[float] = []  # from each shot, if nothing opposes it
        for threat in survey.threats:
            if dangers & threat.bit:
                self._expect_shot(threat)
        self._harm = 0.0
        for result, chance in survey.harm(raid, path).items():
            self._harm += chance * prices.gain(result)
        self._has_beast_reacted = raid.spent_order.beast_reacted
        self.idle = self._harm if self._has_beast_reacted else 0.0
        for loss in self._losses:
            self.idle += loss
        if dangers & DIFFICULT:
            self.idle += prices.gain(result_of(AFFLICT, survey.miner.id) + STATES.index("slowed"))

    def evade(self) -> float:
        miner, beast = self._survey.miner, self._raid.present_beast
        gain = 0.0
        for place, shot in enumerate(self._shots):
            if shot.attacker.kind == "charge":
                gain -= self._losses[place] * miner.sheet.evade / D20
            else:
                gain += self._strike(shot, miner, miner.sheet.evade, 1) - self._losses[place]
        if beast is not None and self._has_beast_reacted:
            die = Dice(miner.sheet.evade, 1, 0, "N")
            gain -= self._harm * die.on_beast(beast.frontal_threat).hit
        return gain

    def use(self, number: int) -> float:
        """Returns what a Skill gains that the Miner uses on itself."""
        skill = self._raid.catalogue.pack.skills[number]
        chance = min(self._survey.miner.sheet.will / D20, 1.0) if skill.roll else 1.0
        return chance * self._prices.gain(result_of(USE_SKILL) + number)

    def attack(self, attack: Attack) -> float:
        prices, dice = self._prices, attack.dice
        gain = self._cost(attack)
        if attack.target == EXTRACTION_POINT:
            odds = dice.on_extraction_point()
            return gain + prices.expect(result_of(DIG), odds, MOST_FROM_AN_ATTACK)
        if attack.target == BEAST:
            assert self._raid.beast is not None
            odds = dice.on_beast(attack.threat)
            gain += prices.expect(result_of(HUNT), odds, self._raid.beast.wounds)
            return gain + self._harm * (-odds.hit if self._has_beast_reacted else 1 - odds.hit)
        victim, place = self._survey.raid.unit(attack.target), self._shooter(attack.target)
        if place < 0 or victim.kind == "charge":
            return gain + self._strike_at_evader(attack, victim)
        reply = self._shots[place]
        gain += self._strike(attack, victim, reply.dice.value, reply.dice.burst)
        gain += self._strike(reply, self._survey.miner, dice.value, dice.burst)
        return gain - self._losses[place]

    def best_of(self, attacks: list[Attack], otherwise: float) -> float:
        """Returns the gain from the best Attack, or `otherwise` if that is more.

        The foe declares its ARO first, and evades if that suits it better than to shoot.
        """
        gains = [self.attack(attack) for attack in attacks]
        best, target = max(otherwise, self.evade()), BEAST
        for number, attack in enumerate(attacks):
            if gains[number] > best:
                best, target = gains[number], attack.target
        place = self._shooter(target)
        if place < 0 or not self._shots[place].attacker.is_miner:
            return best
        victim = self._shots[place].attacker
        for number, attack in enumerate(attacks):
            if attack.target == target:
                gains[number] = self._cost(attack) + self._strike_at_evader(attack, victim)
        return min(best, max(otherwise, max(gains)) - self._losses[place])

    def _expect_shot(self, threat: Attack) -> None:
        loss = self._strike(threat, self._survey.miner, 0, 0)
        place = self._shooter(threat.attacker.id)
        if place < 0:
            self._shots.append(threat)
            self._losses.append(loss)
        elif loss < self._losses[place]:
            self._shots[place], self._losses[place] = threat, loss

    def _shooter(self, unit: int) -> int:
        """Returns the place of that unit's shot in the list, or -1 if it has none."""
        for place, shot in enumerate(self._shots):
            if shot.attacker.id == unit:
                return place
        return -1

    def _cost(self, attack: Attack) -> float:
        if not attack.is_single_use:
            return 0.0
        return self._prices.gain(result_of(USE_UP_WEAPON) + attack.weapon)

    def _strike_at_evader(self, attack: Attack, victim: Unit) -> float:
        declared = self._survey.raid.spent_order.declaration_of(victim.id)
        if not victim.is_miner or victim.blocked or (declared and declared.verb != Verb.EVADE):
            return self._strike(attack, victim, 0, 0)
        sees = self._dangers & FOE_SEES << self._survey.foes.index(victim)
        return self._strike(attack, victim, victim.sheet.evade - (0 if sees else PENALTY), 1)

    def _strike(self, attack: Attack, victim: Unit, value: int, burst: int) -> float:
        """Returns the Active Miner's gain from an Attack by it or on it, against those dice."""
        odds, wounds = attack.dice.on_unit(value, burst), victim.wounds
        gain = self._prices.expect(result_of(WOUND, victim.id, attack.attacker.seat), odds, wounds)
        if attack.state != NO_STATE:
            state = result_of(AFFLICT, victim.id) + attack.state
            gain += (odds.hit - odds.at_least(wounds)) * self._prices.gain(state)
        return gain
