"""The Skills on cards: repairs, Deployable Tools, the REM's haulage, and flipping a card."""

from botfray.games.tag_raid.actions import Verb, pack
from botfray.games.tag_raid.data.cards import Skill
from botfray.games.tag_raid.data.vocabulary import Effect
from botfray.games.tag_raid.dice.rolls import Roll, hits_kept
from botfray.games.tag_raid.grid.cells import NOWHERE
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.order import Declaration
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import CREW_SIZE, IDS_FOR_A_SEAT, Unit, lead_of
from botfray.games.tag_raid.rules import neomaterial
from botfray.games.tag_raid.rules.crews import can_flip, flip
from botfray.games.tag_raid.rules.damage import PendingDamage
from botfray.games.tag_raid.rules.effects import apply_effects
from botfray.games.tag_raid.rules.movement import MovementMap


def list_uses(raid: Raid, miner: Unit, *, reacting: bool) -> list[int]:
    """Lists the uses of a Miner's Skills that would do something from where it stands."""
    actions: list[int] = []
    for skill in miner.sheet.skills:
        if (reacting and not skill.reacts) or 0 < skill.uses <= miner.used.count(skill.id):
            continue
        number = raid.catalogue.skill_numbers[skill.id]
        actions += [pack(Verb.USE, number, cell) for cell in _targets(raid, miner, skill)]
    return actions


def perform(raid: Raid, declared: Declaration, pending: PendingDamage) -> None:
    miner, skill = raid.unit(declared.unit), raid.catalogue.skills[declared.means]
    if skill.uses:
        miner.used += (skill.id,)
    if skill.roll:
        roll = Roll(miner.sheet.will, raid.roll(1))
        passed = hits_kept(roll).total
        raid.record(
            EventKind.WILL_ROLL,
            miner,
            cell=miner.cell,
            value=roll.value,
            dice=roll.dice,
            amount=passed,
        )
        if not passed:
            return
    subject = miner
    if skill.target == "ally":
        [subject] = [unit for unit in raid.units if unit.cell == declared.cell]
    for effect in skill.effects:
        if not _would_work(raid, effect, miner, subject):
            continue
        if effect.do == "deploy":
            _deploy(raid, miner.seat, effect.profile or "", declared.cell)
        elif effect.do == "flip":
            flip(raid, subject)
        elif effect.do == "load":
            _load(raid, miner, effect.amount)
        elif effect.do == "unload":
            load = miner.carried.best(neomaterial.warehouse_room(raid, miner.seat))
            miner.carried = miner.carried.minus(load)
            neomaterial.store(raid, miner.seat, load)
        else:
            apply_effects(raid, [effect], pending, subject)


def refresh(raid: Raid, miner: Unit) -> None:
    skills = raid.catalogue.skills
    miner.used = tuple([skill for skill in miner.used if skills[skill].per == "match"])


def _targets(raid: Raid, miner: Unit, skill: Skill) -> list[int]:
    if skill.target == "ally":
        allies = _allies_touching(raid, miner)
        return [ally.cell for ally in allies if _does_something(raid, skill, miner, ally)]
    if not _does_something(raid, skill, miner, miner):
        return []
    if skill.target == "self":
        return [NOWHERE]
    contacts = raid.board.contacts[miner.cell]
    return [cell for _, cell in MovementMap(raid, miner).steps(miner.cell, 1) if cell in contacts]


def _does_something(raid: Raid, skill: Skill, miner: Unit, subject: Unit) -> bool:
    return len([each for each in skill.effects if _would_work(raid, each, miner, subject)]) > 0


def _would_work(raid: Raid, effect: Effect, miner: Unit, subject: Unit) -> bool:
    has_cargo = raid.cargo[miner.seat].total > 0
    has_room = neomaterial.warehouse_room(raid, miner.seat) > 0
    if effect.who != "subject":
        return True
    if effect.do == "heal":
        return subject.damage > 0
    if effect.do == "cleanse":
        return subject.has_a_state
    if effect.do == "store":
        return has_cargo and has_room
    if effect.do == "deploy":
        return len(_spare_ids(raid, miner.seat)) > 0
    if effect.do == "flip":
        return can_flip(raid, subject)
    if effect.do == "load":
        diggers = [ally for ally in _allies_touching(raid, miner) if ally.is_digger]
        return has_cargo and miner.carried.total < effect.amount and len(diggers) > 0
    if effect.do == "unload":
        points = [point for point in raid.board.access_points if miner.cell in point.cells]
        return has_room and miner.carried.total > 0 and len(points) > 0
    return True


def _allies_touching(raid: Raid, miner: Unit) -> list[Unit]:
    beside = raid.board.contacts[miner.cell]
    return [
        unit
        for unit in raid.units
        if unit.seat == miner.seat and unit.is_miner and unit.cell in beside
    ]


def _spare_ids(raid: Raid, seat: int) -> list[int]:
    taken = [unit.id for unit in raid.units]
    ids = range(lead_of(seat) + CREW_SIZE, lead_of(seat) + IDS_FOR_A_SEAT)
    return [each for each in ids if each not in taken]


def _deploy(raid: Raid, seat: int, profile: str, cell: int) -> None:
    tool = raid.new_unit(_spare_ids(raid, seat)[0], raid.catalogue.profiles[profile])
    raid.put_on_table(tool, cell)
    raid.record(EventKind.DEPLOYMENT, tool, card=profile, cell=cell)


def _load(raid: Raid, miner: Unit, capacity: int) -> None:
    load = raid.cargo[miner.seat].best(capacity - miner.carried.total)
    miner.carried = miner.carried.plus(neomaterial.take_from_cargo(raid, miner.seat, load))
    raid.record(EventKind.LOADING, miner, cell=miner.cell, load=load)
