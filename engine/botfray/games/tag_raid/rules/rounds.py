"""The Game Round: Events, each seat's Turn, and the End of Match conditions."""

from typing import Final

from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.rules import skills
from botfray.games.tag_raid.rules.damage import PendingDamage
from botfray.games.tag_raid.rules.effects import apply_effects

LAST_ROUND: Final = 8
WINNING_SCORE: Final = 12


def begin_round(raid: Raid, task: Task) -> None:
    raid.round += 1
    raid.record(EventKind.ROUND, amount=raid.round)
    raid.difficult = raid.impassable = ()
    _put_in_force(raid, ())
    for unit in raid.units:
        unit.orders, unit.searched, unit.has_extracted = unit.sheet.orders, (), False
        skills.refresh(raid, unit)
    turns = [Task(Step.TURN, seat) for seat in raid.timeline]
    raid.schedule(Task(Step.EVENT), Task(Step.BEAST_EVENT), *turns, Task(Step.END_ROUND))


def draw_event(raid: Raid, task: Task) -> None:
    if not raid.events.hidden:
        return
    raid.events = raid.events.turned_over()
    event = raid.catalogue.events[raid.events.discards[-1]]
    raid.record(EventKind.EVENT, card=event.id)
    _put_in_force(raid, (*raid.events_in_force, event.id))
    pending = PendingDamage(raid)
    apply_effects(raid, event.effects, pending)
    if event.beast:
        raid.schedule(Task(Step.BEAST_ENTRY))
    _apply_damage(raid, pending)


def draw_beast_event(raid: Raid, task: Task) -> None:
    beast = raid.present_beast
    if beast is None:
        return
    beast.events = beast.events.turned_over()
    event = raid.catalogue.beast_events[beast.species.id][beast.events.discards[-1]]
    beast.behavior = event
    species = list(raid.catalogue.species).index(beast.species.id)
    raid.record(EventKind.BEAST_EVENT, card=event.id, cell=beast.hole, value=species)
    pending = PendingDamage(raid)
    apply_effects(raid, event.effects, pending)
    _apply_damage(raid, pending)


def begin_turn(raid: Raid, task: Task) -> None:
    raid.record(EventKind.TURN, seat=task.seat)
    raid.schedule(Task(Step.ACTIVATE, task.seat), Task(Step.END_TURN, task.seat))


def end_turn(raid: Raid, task: Task) -> None:
    """Discards the seat's unspent Orders, and turns over or applies its Corrosive tokens."""
    pending = PendingDamage(raid)
    for miner in raid.units:
        if miner.seat == task.seat:
            miner.orders = 0
            if miner.corrosive == 2:
                pending.wound(miner, 1)
            elif miner.corrosive == 1:
                miner.corrosive = 2
    _apply_damage(raid, pending)


def end_round(raid: Raid, task: Task) -> None:
    raid.ending = ending_after_round(raid)
    if not raid.ending:
        raid.schedule(Task(Step.ROUND))


def ending_after_round(raid: Raid) -> str:
    """Returns the reason why the match would end if the round ended now, or an empty string."""
    if max([raid.neomaterial(seat).total for seat in raid.timeline]) >= WINNING_SCORE:
        return "neomaterial"
    if raid.round == LAST_ROUND or (raid.mode.events and not raid.events.hidden):
        return "rounds"
    return ""


def _put_in_force(raid: Raid, events: tuple[str, ...]) -> None:
    raid.events_in_force = events
    for unit in raid.units:
        raid.refresh_sheet(unit)


def _apply_damage(raid: Raid, pending: PendingDamage) -> None:
    """Applies damage from outside an Order. A Miner that dies of it respawns at once."""
    pending.take_effect()
    raid.schedule(Task(Step.RESPAWNS))
