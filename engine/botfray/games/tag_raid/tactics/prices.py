"""Values dice, equipment and Skills in Neomaterial Units, from exact odds and rough prices."""

from functools import lru_cache

from botfray.games.tag_raid.data.cards import Skill, Weapon
from botfray.games.tag_raid.data.sheets import Sheet, sheet_for
from botfray.games.tag_raid.data.vocabulary import Effect
from botfray.games.tag_raid.dice import chances
from botfray.games.tag_raid.dice.rolls import Strike, attack_damage
from botfray.games.tag_raid.grid.cells import hexagon_distance
from botfray.games.tag_raid.position.beast import Beast
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import NOBODY
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.attacks import burst_of
from botfray.games.tag_raid.rules.beast_combat import TROPHY
from botfray.games.tag_raid.rules.crews import other_side
from botfray.games.tag_raid.rules.neomaterial import MOST_FROM_AN_ATTACK
from botfray.games.tag_raid.rules.sight import Scene

UNOPPOSED = (0, 0)
_UNPAID = 0.6  # Wounds from the MegaBeast pay no rival, so they count for less

STATE_PRICES = {None: 0.0, "blocked": 0.8, "corrosive": 0.7, "frozen": 0.25, "slowed": 0.3}
_WALK_BACK = 1.0  # what a TAG or Prospector fails to earn on its way back from an Access Point
_TYPICAL_ARMOR = 6

_RICH = 4  # units in the Cargo Zone, from which a death costs enough to plan for


class Prices:
    """Values a fight at fixed prices, as `greedy` does. `search` uses its network instead."""

    def __init__(self, raid: Raid) -> None:
        self.raid = raid

    def strike_worth(
        self,
        seat: int,
        strike: Strike,
        state: str | None,
        victim: Unit,
        opposed: tuple[int, int] = UNOPPOSED,
    ) -> float:
        """Returns what a seat gains on the victim's seat by a strike. The MegaBeast is NOBODY."""
        worth = damage_worth(self.raid, strike, state, victim, opposed)
        return _UNPAID * worth if seat == NOBODY else worth

    def hunt(self, strike: Strike, threat: int, wounds: int) -> float:
        return hunt_worth(strike, threat, wounds)[0]

    def digging(self, strike: Strike) -> float:
        return digging_worth(strike)

    def is_watched(self, scenes: list[Scene]) -> bool:
        """Says whether the MegaBeast sees the mover."""
        return scenes[0].is_seen_by_beast()

    def beast_reach(self, beast: Beast, scene: Scene) -> float:
        """Returns the chance that the MegaBeast's next card reaches the mover."""
        return 1 if hexagon_distance(beast.hole, scene.cell) == 1 else 0.4

    def rival_weight(self, seat: int, rival: int) -> float:
        return rival_weight(self.raid, seat, rival)


def _mean(distribution: chances.Distribution, cap: int) -> tuple[float, float]:
    """Returns the expected amount up to `cap`, and the chance of reaching `cap`."""
    mean = sum(float(chance) * min(amount, cap) for amount, chance in enumerate(distribution))
    return mean, float(sum(distribution[cap:]))


@lru_cache(maxsize=50_000)
def strike_odds(
    strike: Strike, opposed: tuple[int, int], wounds: int
) -> tuple[float, float, float]:
    """Returns the chance to hit, the Wounds to expect, and the chance to kill."""
    hit = float(chances.hit_chance(strike.value, strike.burst, *opposed))
    return hit, *_mean(chances.wound_chances(strike, *opposed), wounds)


def damage_worth(
    raid: Raid, strike: Strike, state: str | None, victim: Unit, opposed: tuple[int, int] = (0, 0)
) -> float:
    """Returns what the attacker gains. `opposed` is the reply's Success Value and Burst."""
    hit, wounds, death = strike_odds(strike, opposed, victim.wounds)
    if not victim.is_miner:
        return death * (0.1 if victim.kind == "cover" else 0.7)
    spilled = raid.cargo[victim.seat].total // 2 if victim.is_tag else victim.carried.total
    downfall = spilled + _WALK_BACK * victim.is_digger
    return wounds * raid.mode.bounty + death * downfall + hit * STATE_PRICES[state]


def rival_weight(raid: Raid, seat: int, rival: int) -> float:
    """Returns how much damage to a rival counts. It is most for the one that is furthest ahead."""
    others = [raid.neomaterial(other).total for other in raid.timeline if other != seat]
    lead = raid.neomaterial(rival).total - sum(others) / len(others)
    return max(0.5, min(1 + 0.2 * lead, 1.6))


@lru_cache(maxsize=10_000)
def hunt_worth(strike: Strike, threat: int, wounds: int) -> tuple[float, float]:
    """Returns the T-Bezoar to expect from the MegaBeast, and the chance to beat its Threat."""
    distribution = chances.beast_wound_chances(strike, threat)
    bezoar, kill = _mean(distribution, wounds)
    return bezoar + kill * TROPHY, 1 - float(distribution[0])


@lru_cache(maxsize=1_000)
def digging_worth(strike: Strike) -> float:
    return _mean(chances.saving_roll_chances(strike), MOST_FROM_AN_ATTACK)[0]


def digging_power(sheet: Sheet) -> float:
    """Returns the Teseum to expect from the sheet's best Attack on an Extraction Point."""
    close = [weapon for weapon in sheet.weapons if weapon.kind == "close"]
    strikes = [Strike(sheet.close, weapon.burst, 0, weapon.ammunition) for weapon in close]
    return max(map(digging_worth, strikes), default=0)


@lru_cache(maxsize=4_096)
def sheet_worth(sheet: Sheet) -> float:
    """Estimates what a Miner with this sheet earns or saves in a round."""
    guns = [weapon for weapon in sheet.weapons if weapon.kind == "ranged"]
    shooting = [
        max([_gun_worth(sheet, gun, band) for gun in guns if band < len(gun.ranges)], default=0)
        for band in range(3)
    ]
    return (
        digging_power(sheet)
        + sheet.extraction
        + 0.5 * sum(shooting)
        + 0.1 * sheet.armor
        + 0.15 * (sheet.wounds + sheet.move[0])
        + 0.3 * len(sheet.traits)
        + 0.05 * (len(sheet.skills) + len(sheet.weapons) + sheet.slots + len(sheet.immune))
        + 0.01 * sheet.evade
    )


def _gun_worth(sheet: Sheet, gun: Weapon, band: int) -> float:
    armor = 0 if "armor-0" in gun.traits else _TYPICAL_ARMOR
    damage = attack_damage(gun.damage + sheet.ranged_damage, gun.ammunition, armor)
    burst = burst_of(sheet, gun, reacting=False)
    strike = Strike(sheet.ranged + gun.ranges[band], burst, damage, gun.ammunition)
    hit, wounds, _ = strike_odds(strike, (sheet.ranged, 1), 3)
    return wounds + hit * STATE_PRICES[gun.state]


def skill_worth(raid: Raid, miner: Unit, skill: Skill, cell: int) -> float:
    worth = sum(_effect_worth(raid, miner, effect, cell) for effect in skill.effects)
    return worth * (miner.sheet.will / 20 if skill.roll else 1)


def _effect_worth(raid: Raid, miner: Unit, effect: Effect, cell: int) -> float:
    is_rich = raid.cargo[miner.seat].total >= _RICH
    match effect.do:
        case "teseum" | "bezoar":
            return effect.amount
        case "order":
            return 0.45 * effect.amount
        case "heal":
            return 0.5 * effect.amount
        case "store":
            return 0.2 * effect.amount * is_rich
        case "load":
            return 0.3 if is_rich and raid.round < 4 else -1
        case "unload":
            return miner.carried.total
        case "deploy":
            away = min([hexagon_distance(cell, point) for point in raid.extraction_points] or [0])
            return 0.9 - 0.5 * away
        case "flip":
            side = other_side(raid, miner)
            assert side is not None
            flipped = sheet_for(raid.catalogue, side.id, miner.tools, raid.events_in_force, True)
            return 2 * (sheet_worth(flipped) - sheet_worth(miner.sheet))
    return 0.2
