"""Death, and the Loot that it leaves."""

from collections.abc import Sequence

from botfray.games.tag_raid.dice.rolls import halved
from botfray.games.tag_raid.grid.cells import NOWHERE
from botfray.games.tag_raid.position.neomaterial import EMPTY, Load
from botfray.games.tag_raid.position.news import News
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Loot, Unit
from botfray.games.tag_raid.rules.cargo import return_to_reserve, take_from_cargo
from botfray.games.tag_raid.rules.states import clear_states
from botfray.games.tag_raid.rules.two_sided import rebuild


def die(raid: Raid, unit: Unit) -> None:
    """A Miner then waits to respawn, with the Orders that it had."""
    raid.tell(News.DEATH, unit, cell=unit.cell)
    raid.units.remove(unit)
    if not unit.is_miner:
        return
    _drop_loot(raid, unit)
    unit.cell, unit.facing, unit.damage = NOWHERE, 0, 0
    clear_states(unit)
    rebuild(raid, unit)
    raid.refit(unit)
    raid.waiting.append(unit)


def discard_tools(raid: Raid, seat: int, tools: Sequence[str]) -> None:
    cards = [tool for tool in tools if tool]
    raid.tools = raid.tools.discarding(cards)
    for card in cards:
        raid.tell(News.TOOL_DISCARDED, seat=seat, card=card)


def remove_loot(raid: Raid, loot: Loot) -> None:
    raid.loot = tuple([other for other in raid.loot if other.owner != loot.owner])


def _drop_loot(raid: Raid, miner: Unit) -> None:
    for old in raid.loot:
        if old.owner == miner.id:
            remove_loot(raid, old)
            return_to_reserve(raid, miner.seat, old.load)
            discard_tools(raid, miner.seat, old.tools)
    load = take_from_cargo(raid, miner.seat, _spilled(raid.cargo[miner.seat], miner))
    load = load.plus(miner.carried)
    secured = miner.sheet.secured
    tools = tuple([tool for tool in miner.tools[secured:] if tool])
    miner.tools, miner.carried = miner.tools[:secured], EMPTY
    if load.total or tools:
        raid.loot += (Loot(miner.id, miner.cell, load, tools),)
        raid.tell(News.LOOT_DROPPED, miner, cell=miner.cell, load=load, amount=len(tools))


def _spilled(cargo: Load, miner: Unit) -> Load:
    if miner.is_tag:
        return cargo.cheapest(cargo.total - halved(cargo.total))
    return cargo.cheapest(1) if miner.kind == "prospector" else EMPTY
