"""The Game Round: Events, each seat's Turn, and the End of Match conditions."""

from typing import Final

from botfray.games.tag_raid.position.agenda import Step, Task
from botfray.games.tag_raid.position.news import News
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.rules import skills
from botfray.games.tag_raid.rules.effects import apply_effects
from botfray.games.tag_raid.rules.harm import Harm

LAST_ROUND: Final = 8
WINNING_HAUL: Final = 12


def begin_round(raid: Raid, task: Task) -> None:
    raid.round += 1
    raid.tell(News.ROUND, amount=raid.round)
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
    raid.tell(News.EVENT, card=event.id)
    _put_in_force(raid, (*raid.events_in_force, event.id))
    harm = Harm(raid)
    apply_effects(raid, event.effects, harm)
    if event.beast:
        raid.schedule(Task(Step.BEAST_ENTRY))
    _suffer(raid, harm)


def draw_beast_event(raid: Raid, task: Task) -> None:
    beast = raid.present_beast
    if beast is None:
        return
    beast.events = beast.events.turned_over()
    event = raid.catalogue.beast_events[beast.species.id][beast.events.discards[-1]]
    beast.behavior = event
    species = list(raid.catalogue.species).index(beast.species.id)
    raid.tell(News.BEAST_EVENT, card=event.id, cell=beast.hole, value=species)
    harm = Harm(raid)
    apply_effects(raid, event.effects, harm)
    _suffer(raid, harm)


def begin_turn(raid: Raid, task: Task) -> None:
    raid.tell(News.TURN, seat=task.seat)
    raid.schedule(Task(Step.ACTIVATE, task.seat), Task(Step.END_TURN, task.seat))


def end_turn(raid: Raid, task: Task) -> None:
    """Unspent Orders are lost, and Corrosive does its work."""
    harm = Harm(raid)
    for miner in raid.units:
        if miner.seat == task.seat:
            miner.orders = 0
            if miner.corrosive == 2:
                harm.wound(miner, 1)
            elif miner.corrosive == 1:
                miner.corrosive = 2
    _suffer(raid, harm)


def end_round(raid: Raid, task: Task) -> None:
    if max([raid.neomaterial(seat).total for seat in raid.timeline]) >= WINNING_HAUL:
        raid.ending = "neomaterial"
    elif raid.round == LAST_ROUND or (raid.mode.events and not raid.events.hidden):
        raid.ending = "rounds"
    else:
        raid.schedule(Task(Step.ROUND))


def _put_in_force(raid: Raid, events: tuple[str, ...]) -> None:
    raid.events_in_force = events
    for unit in raid.units:
        raid.refit(unit)


def _suffer(raid: Raid, harm: Harm) -> None:
    """Death outside an Order is followed by a Respawn at once."""
    harm.take_effect()
    raid.schedule(Task(Step.RESPAWNS))
