"""Judging the exchange of fire that an Order would bring."""

from typing import NamedTuple

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.dice.damage import Strike, attack_damage
from botfray.games.tag_raid.grid.cells import hexagon_of
from botfray.games.tag_raid.position.agenda import NOBODY
from botfray.games.tag_raid.position.units import BEAST, EXTRACTION_POINT, Unit
from botfray.games.tag_raid.rules import beast_combat
from botfray.games.tag_raid.rules.attacks import Shot, burst_of, shot_at_unit, shots_of_mover
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.tactics.prices import UNOPPOSED, Prices
from botfray.games.tag_raid.tactics.worth import hunt_worth

_CHARGE_LOSS = 2.0
_SURE_HIT = 20


class Style(NamedTuple):
    """What a seat spends its own Orders on."""

    mines: bool = True
    fights: bool = True


class Blow(NamedTuple):
    worth: float  # if nothing opposes it
    seat: int
    strike: Strike
    state: str | None

    @property
    def dice(self) -> tuple[int, int]:
        return self.strike.value, self.strike.burst

    def worth_against(self, opposed: tuple[int, int], victim: Unit, prices: Prices) -> float:
        return prices.harm(self.seat, self.strike, self.state, victim, opposed)


def best_blow(
    prices: Prices, scenes: list[Scene], attacker: Unit, victim: Unit, only: str | None = None
) -> Blow | None:
    """One of the two is the mover. `only` names the weapon, if that is settled."""
    best = None
    for scene in scenes:
        reacting = attacker is not scene.mover
        for weapon in attacker.sheet.weapons:
            if (reacting and not weapon.reacts) or only not in (None, weapon.id):
                continue
            shot = shot_at_unit(scene, attacker, weapon, victim)
            if shot is not None:
                burst = burst_of(attacker.sheet, weapon, reacting=reacting)
                strike = Strike(shot.value, burst, shot.damage, weapon.ammunition)
                worth = prices.harm(attacker.seat, strike, weapon.state, victim)
                if best is None or worth > best.worth:
                    best = Blow(worth, attacker.seat, strike, weapon.state)
    return best


class Fight:
    """The AROs that the mover faces in these scenes: those declared, and the worst of the rest."""

    def __init__(self, scenes: list[Scene], style: Style, prices: Prices) -> None:
        self._raid = raid = scenes[0].raid
        self._me = me = scenes[0].mover
        self._style = style
        self._prices = prices
        self._blows: dict[int, Blow] = {}
        self._evaders: list[int] = []
        self._charges = 0.0
        for unit in raid.units:
            if unit.seat != me.seat and not unit.blocked:
                self._expect_reaction(scenes, unit)
        self._beast_loss = self._loss_to_beast(scenes[0])
        self._is_watched = prices.is_watched(scenes) or bool(
            raid.order and raid.order.beast_reacted
        )

    def unopposed_loss(self) -> float:
        blows = sum(blow.worth for blow in self._blows.values())
        return blows + self._charges + self._beast_loss * self._is_watched

    def evade_worth(self) -> float:
        """The part of that loss which Evade saves."""
        evade = self._me.sheet.evade
        saved = sum(self._saved(blow, (evade, 1)) for blow in self._blows.values())
        return saved + (self._charges + 0.3 * self._beast_loss * self._is_watched) * evade / 20

    def attack_worths(self, scene: Scene, weapon: Weapon) -> dict[int, float]:
        """By target: what the whole Burst gains, and saves of that loss."""
        burst = burst_of(self._me.sheet, weapon, reacting=False)
        return {
            target: self._attack_worth(weapon, burst, target, shot)
            for target, shot in shots_of_mover(scene, weapon).items()
        }

    def _attack_worth(self, weapon: Weapon, burst: int, target: int, shot: Shot) -> float:
        raid, prices, seat = self._raid, self._prices, self._me.seat
        strike = Strike(shot.value, burst, shot.damage, weapon.ammunition)
        if target == EXTRACTION_POINT:
            return prices.digging(strike) if self._style.mines else -1
        if not self._style.fights:
            return -1
        if target == BEAST and raid.beast is not None:
            win = hunt_worth(strike, shot.threat, raid.beast.wounds)[1]
            bezoar = prices.hunt(strike, shot.threat, raid.beast.wounds)
            return bezoar + self._beast_loss * (win if self._is_watched else win - 1)
        victim, blow = raid.unit(target), self._blows.get(target)
        if blow is not None:
            opposed, saved = blow.dice, self._saved(blow, (strike.value, burst))
        else:
            opposed, saved = (victim.sheet.evade, 1) if target in self._evaders else UNOPPOSED, 0
        gained = prices.harm(seat, strike, weapon.state, victim, opposed)
        return gained * prices.rivalry(seat, victim.seat) + saved

    def _saved(self, blow: Blow, opposed: tuple[int, int]) -> float:
        return blow.worth - blow.worth_against(opposed, self._me, self._prices)

    def _expect_reaction(self, scenes: list[Scene], unit: Unit) -> None:
        if unit.kind == "charge":
            if any(hexagon_of(scene.cell) == hexagon_of(unit.cell) for scene in scenes):
                self._charges += _CHARGE_LOSS
            return
        declared = self._raid.order.declaration_of(unit.id) if self._raid.order else None
        blow = None
        if declared is None or declared.verb == Verb.ATTACK:
            only = declared.means if declared else None
            blow = best_blow(self._prices, scenes, unit, self._me, only)
        if blow is not None:
            self._blows[unit.id] = blow
        elif unit.is_miner and (declared is None or declared.verb == Verb.EVADE):
            self._evaders.append(unit.id)

    def _loss_to_beast(self, scene: Scene) -> float:
        """If it prevails. Until its card is drawn, that is a guess at its reach."""
        raid, beast, order = self._raid, self._raid.present_beast, self._raid.order
        if beast is None or not self._me.is_digger:
            return 0
        card = order.attack_card if order else ""
        if order is not None and card:
            likelihood = float(beast_combat.is_threatening(raid))
        else:
            likelihood = self._prices.beast_reach(beast, scene)
        attack, boosts = beast_combat.attack_of(raid, beast, card)
        force = attack.damage + sum(boost.damage for boost in boosts)
        damage = attack_damage(force, attack.ammunition, self._me.sheet.armor)
        blow = Strike(_SURE_HIT, 1, damage, attack.ammunition)
        return likelihood * self._prices.harm(NOBODY, blow, attack.state, self._me)
