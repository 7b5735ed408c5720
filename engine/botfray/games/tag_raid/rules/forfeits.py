"""Taking a seat out of a match that goes on."""

from typing import Final

from botfray.games.tag_raid.position.order import Declaration
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import BEAST, IDS_FOR_A_SEAT
from botfray.games.tag_raid.rules.damage import discard_tools
from botfray.games.tag_raid.rules.neomaterial import return_to_reserve

_AGAINST_THE_ACTIVE_MINER: Final = (Step.REACT, Step.POINT)
_FOR_THE_LAST_SEAT: Final = (Step.PLACE_EXTRACTION, Step.PLACE_BEAST)


def withdraw(raid: Raid, seat: int) -> None:
    """Removes a seat's units and tasks. It leaves no Loot, and its Order ends unrolled."""
    raid.timeline = tuple([other for other in raid.timeline if other != seat])
    raid.shoppers = tuple([other for other in raid.shoppers if other != seat])
    for unit in raid.units + raid.waiting:
        if unit.seat == seat:
            discard_tools(raid, seat, unit.tools)
            return_to_reserve(raid, seat, unit.carried)
    raid.units = [unit for unit in raid.units if unit.seat != seat]
    raid.waiting = [unit for unit in raid.waiting if unit.seat != seat]
    _leave_order(raid, seat)
    kept: list[Task] = []
    for task in raid.tasks:
        if task.seat != seat:
            if raid.order is not None or task.step not in _AGAINST_THE_ACTIVE_MINER:
                kept.append(task)
        elif task.step in _FOR_THE_LAST_SEAT and raid.timeline:
            kept.append(Task(task.step, raid.timeline[-1]))
        elif task.step == Step.EQUIP:
            discard_tools(raid, seat, [task.card])
    raid.tasks = kept


def _leave_order(raid: Raid, seat: int) -> None:
    order = raid.order
    if order is None or _belongs(order.unit, seat):
        raid.order = None
        return
    order.declarations = tuple(
        [
            Declaration(
                each.unit,
                each.verb,
                each.means,
                each.cell,
                tuple([target for target in each.targets if not _belongs(target, seat)]),
            )
            for each in order.declarations
            if not _belongs(each.unit, seat)
        ]
    )


def _belongs(target: int, seat: int) -> bool:
    return target < BEAST and target // IDS_FOR_A_SEAT == seat
