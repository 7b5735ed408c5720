"""What dice and equipment are worth, in Neomaterial Units. The odds are exact, the prices not."""

from functools import lru_cache

from botfray.games.tag_raid.data.cards import Weapon
from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.dice import chances
from botfray.games.tag_raid.dice.damage import Strike, attack_damage
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.rules.attacks import burst_of
from botfray.games.tag_raid.rules.beast_combat import TROPHY
from botfray.games.tag_raid.rules.extraction import MOST_FROM_AN_ATTACK

STATE_PRICES = {None: 0.0, "blocked": 0.8, "corrosive": 0.7, "frozen": 0.25, "slowed": 0.3}
_WALK_BACK = 1.0  # what a TAG or Prospector fails to earn on its way back from an Access Point
_TYPICAL_ARMOR = 6


def _mean(distribution: chances.Distribution, cap: int) -> tuple[float, float]:
    """The expected amount up to `cap`, and the chance of reaching `cap`."""
    mean = sum(float(chance) * min(amount, cap) for amount, chance in enumerate(distribution))
    return mean, float(sum(distribution[cap:]))


@lru_cache(maxsize=50_000)
def outlook(strike: Strike, opposed: tuple[int, int], wounds: int) -> tuple[float, float, float]:
    """The chance to hit, the Wounds to expect, and the chance to kill."""
    hit = float(chances.hit_chance(strike.value, strike.burst, *opposed))
    return hit, *_mean(chances.wound_chances(strike, *opposed), wounds)


def harm_worth(
    raid: Raid, strike: Strike, state: str | None, victim: Unit, opposed: tuple[int, int] = (0, 0)
) -> float:
    """What the attacker gains on the victim's seat. `opposed` is a Success Value and a Burst."""
    hit, wounds, death = outlook(strike, opposed, victim.wounds)
    if not victim.is_miner:
        return death * (0.1 if victim.kind == "cover" else 0.7)
    spilled = raid.cargo[victim.seat].total // 2 if victim.is_tag else victim.carried.total
    downfall = spilled + _WALK_BACK * victim.is_digger
    return wounds * raid.mode.bounty + death * downfall + hit * STATE_PRICES[state]


def rivalry(raid: Raid, seat: int, rival: int) -> float:
    """How much harm to a rival matters: most for the one that is furthest ahead."""
    others = [raid.neomaterial(other).total for other in raid.timeline if other != seat]
    lead = raid.neomaterial(rival).total - sum(others) / len(others)
    return max(0.5, min(1 + 0.2 * lead, 1.6))


@lru_cache(maxsize=10_000)
def hunt_worth(strike: Strike, threat: int, wounds: int) -> tuple[float, float]:
    """The T-Bezoar to expect from the MegaBeast, and the chance to beat it."""
    distribution = chances.beast_wound_chances(strike, threat)
    bezoar, kill = _mean(distribution, wounds)
    return bezoar + kill * TROPHY, 1 - float(distribution[0])


@lru_cache(maxsize=1_000)
def digging_worth(strike: Strike) -> float:
    return _mean(chances.saving_roll_chances(strike), MOST_FROM_AN_ATTACK)[0]


def digging_power(sheet: Sheet) -> float:
    """The Teseum to expect from its best Attack on an Extraction Point."""
    close = [weapon for weapon in sheet.weapons if weapon.kind == "close"]
    strikes = [Strike(sheet.close, weapon.burst, 0, weapon.ammunition) for weapon in close]
    return max(map(digging_worth, strikes), default=0)


@lru_cache(maxsize=4_096)
def sheet_worth(sheet: Sheet) -> float:
    """Roughly what a Miner so equipped earns or saves in a round."""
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
    hit, wounds, _ = outlook(strike, (sheet.ranged, 1), 3)
    return wounds + hit * STATE_PRICES[gun.state]
