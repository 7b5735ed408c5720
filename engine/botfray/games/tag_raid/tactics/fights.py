"""Values the exchange of fire that an Order would bring, for the Active Miner and for an ARO."""

from typing import NamedTuple

from botfray.games.tag_raid.actions import Choice, Verb
from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.dice.rolls import Strike, attack_damage
from botfray.games.tag_raid.grid.cells import hexagon_of
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import NOBODY
from botfray.games.tag_raid.position.units import BEAST, EXTRACTION_POINT, Unit
from botfray.games.tag_raid.rules import beast_combat
from botfray.games.tag_raid.rules.attacks import Shot, burst_of, shot_at_unit, shots_of_mover
from botfray.games.tag_raid.rules.sight import Scene, scenes_of_order
from botfray.games.tag_raid.rules.volleys import evade_value
from botfray.games.tag_raid.tactics.prices import UNOPPOSED, Prices, hunt_worth, skill_worth

_CHARGE_LOSS = 2.0
_SURE_HIT = 20
_EVADE_BONUS = 0.001  # so that Evade is preferred to Idle when there is nothing to evade


class Style(NamedTuple):
    """What a seat spends its own Orders on."""

    mines: bool = True
    fights: bool = True


class AttackOption(NamedTuple):
    worth: float  # if nothing opposes it
    seat: int
    strike: Strike
    state: str | None

    @property
    def dice(self) -> tuple[int, int]:
        return self.strike.value, self.strike.burst

    def worth_against(self, opposed: tuple[int, int], victim: Unit, prices: Prices) -> float:
        return prices.strike_worth(self.seat, self.strike, self.state, victim, opposed)


def best_attack(
    prices: Prices, scenes: list[Scene], attacker: Unit, victim: Unit, only: str | None = None
) -> AttackOption | None:
    """Returns the attacker's best Attack on the victim in any scene, or None if it has none.

    One of the two must be the mover. `only` names the weapon, if that is already declared.
    """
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
                worth = prices.strike_worth(attacker.seat, strike, weapon.state, victim)
                if best is None or worth > best.worth:
                    best = AttackOption(worth, attacker.seat, strike, weapon.state)
    return best


class Fight:
    """The AROs that the mover faces in some scenes: those declared, and the worst of the rest."""

    def __init__(self, scenes: list[Scene], style: Style, prices: Prices) -> None:
        self._raid = raid = scenes[0].raid
        self._me = me = scenes[0].mover
        self._style = style
        self._prices = prices
        self._reactions: dict[int, AttackOption] = {}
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
        """Returns what the mover expects to lose if it neither evades nor shoots back."""
        options = sum(option.worth for option in self._reactions.values())
        return options + self._charges + self._beast_loss * self._is_watched

    def evade_worth(self) -> float:
        """Returns the part of the unopposed loss that Evade saves."""
        evade = self._me.sheet.evade
        saved = sum(self._saved(option, (evade, 1)) for option in self._reactions.values())
        return saved + (self._charges + 0.3 * self._beast_loss * self._is_watched) * evade / 20

    def attack_worths(self, scene: Scene, weapon: Weapon) -> dict[int, float]:
        """Returns, by target, what the whole Burst gains and what loss it saves."""
        burst = burst_of(self._me.sheet, weapon, reacting=False)
        return {
            target: self._attack_worth(weapon, burst, target, shot)
            for target, shot in shots_of_mover(scene, weapon).items()
        }

    def choice_worth(self, choice: Choice) -> float:
        """Returns what the Active Miner gains by an Attack, a die's target or Evade.

        Any other choice is worth 0 here, since it changes nothing in the fight.
        """
        raid, miner = self._raid, self._me
        match choice.verb:
            case Verb.ATTACK:
                weapon = raid.catalogue.pack.weapons[choice.number]
                return max(self.attack_worths(Scene(raid, miner, choice.cell), weapon).values())
            case Verb.AIM:
                attack = raid.spent_order.declared_by(miner.id)
                weapon = raid.catalogue.weapons[attack.means]
                return self.attack_worths(Scene(raid, miner, attack.cell), weapon)[choice.number]
            case Verb.EVADE:
                return self.evade_worth() + _EVADE_BONUS
        return 0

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
        victim, option = raid.unit(target), self._reactions.get(target)
        if option is not None:
            opposed, saved = option.dice, self._saved(option, (strike.value, burst))
        else:
            opposed, saved = (victim.sheet.evade, 1) if target in self._evaders else UNOPPOSED, 0
        gained = prices.strike_worth(seat, strike, weapon.state, victim, opposed)
        return gained * prices.rival_weight(seat, victim.seat) + saved

    def _saved(self, option: AttackOption, opposed: tuple[int, int]) -> float:
        return option.worth - option.worth_against(opposed, self._me, self._prices)

    def _expect_reaction(self, scenes: list[Scene], unit: Unit) -> None:
        if unit.kind == "charge":
            if any(hexagon_of(scene.cell) == hexagon_of(unit.cell) for scene in scenes):
                self._charges += _CHARGE_LOSS
            return
        declared = self._raid.order.declaration_of(unit.id) if self._raid.order else None
        option = None
        if declared is None or declared.verb == Verb.ATTACK:
            only = declared.means if declared else None
            option = best_attack(self._prices, scenes, unit, self._me, only)
        if option is not None:
            self._reactions[unit.id] = option
        elif unit.is_miner and (declared is None or declared.verb == Verb.EVADE):
            self._evaders.append(unit.id)

    def _loss_to_beast(self, scene: Scene) -> float:
        """Returns the loss if the MegaBeast wins. Until its card is drawn, its reach is a guess."""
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
        option = Strike(_SURE_HIT, 1, damage, attack.ammunition)
        return likelihood * self._prices.strike_worth(NOBODY, option, attack.state, self._me)


def reaction_worth(raid: Raid, choice: Choice, prices: Prices) -> float:
    """Returns what an ARO gains, plus what it saves if the Active Miner attacks this unit."""
    unit, active, scenes = raid.unit(raid.tasks[-1].unit), raid.active, scenes_of_order(raid)
    if choice.verb == Verb.USE:
        return 0.3 * skill_worth(raid, unit, raid.catalogue.pack.skills[choice.number], choice.cell)
    if choice.verb == Verb.POINT:
        weapon = raid.spent_order.declared_by(unit.id).means
        point = best_attack(prices, [Scene(raid, active, choice.cell)], unit, active, weapon)
        return 0 if point is None else point.worth
    if choice.verb == Verb.IDLE:
        return 0
    own = None
    if choice.verb == Verb.ATTACK:
        own = best_attack(
            prices, scenes, unit, active, raid.catalogue.pack.weapons[choice.number].id
        )
        if own is None:
            return 0.01  # in case the Active Miner comes closer
    dice = (evade_value(scenes, unit, [active]), 1) if own is None else own.dice
    incoming = best_attack(prices, scenes, active, unit)
    if incoming is None:
        return 0.005 if own is None else own.worth
    faced = incoming.worth - incoming.worth_against(dice, unit, prices)
    if own is None:
        return 0.7 * faced
    faced += own.worth_against(incoming.dice, active, prices)
    return 0.7 * faced + 0.3 * own.worth
