"""Tool Containers, Loot Tokens and Tool Slots."""

from botfray.games.tag_raid.actions import PASS, Choice, Verb, pack
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.order import Find
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import EMPTY_SLOT, Unit
from botfray.games.tag_raid.rules.damage import PendingDamage, discard_tools, remove_loot
from botfray.games.tag_raid.rules.effects import apply_effects
from botfray.games.tag_raid.rules.neomaterial import can_handle_tokens, receive
from botfray.games.tag_raid.rules.sight import Scene


def list_searches(raid: Raid, task: Task) -> list[int]:
    """Lists the containers and Loot Tokens in contact. A Move may take from one of them."""
    miner = raid.active
    scene = Scene(raid, miner, miner.cell)
    if not can_handle_tokens(scene):
        return [PASS]
    has_cards = len(raid.tools.hidden) + len(raid.tools.discards) > 0
    actions = [
        pack(Verb.SEARCH, 0, cell)
        for cell in raid.board.containers
        if has_cards and scene.touches(miner, cell) and cell not in miner.searched
    ]
    actions += [
        pack(Verb.LOOT, 0, each.cell) for each in raid.loot if scene.touches(miner, each.cell)
    ]
    return [*actions, PASS]


def search(raid: Raid, task: Task, choice: Choice) -> None:
    miner = raid.active
    if choice.verb == Verb.SEARCH:
        miner.searched += (choice.cell,)
        _draw(raid, miner, choice.cell)
    elif choice.verb == Verb.LOOT:
        [loot] = [each for each in raid.loot if each.cell == choice.cell]
        remove_loot(raid, loot)
        raid.record(
            EventKind.LOOT_TAKEN, miner, cell=loot.cell, load=loot.load, amount=len(loot.tools)
        )
        receive(raid, miner.seat, loot.load)
        raid.schedule(*[Task(Step.EQUIP, miner.seat, miner.id, 0, tool) for tool in loot.tools])


def _draw(raid: Raid, miner: Unit, container: int) -> None:
    deck = raid.tools.refilled(raid.shuffles)
    tool = raid.catalogue.tools[deck.hidden[-1]]
    raid.tools = deck.without_top()
    raid.record(EventKind.TOOL_DRAWN, miner, card=tool.id, cell=container)
    if tool.effects:
        apply_effects(raid, tool.effects, PendingDamage(raid), miner)
        raid.tools = raid.tools.discarding([tool.id])
    else:
        raid.schedule(Task(Step.EQUIP, miner.seat, miner.id, 0, tool.id))


def list_slots(raid: Raid, task: Task) -> list[int]:
    """Lists a free slot of each kind. Only when there is none may a Tool be replaced."""
    miner = raid.active
    slots = list(range(len(miner.tools)))
    free = [slot for slot in slots if miner.tools[slot] == EMPTY_SLOT]
    if free:
        secured = [slot for slot in free if slot < miner.sheet.secured]
        slots = secured[:1] + free[len(secured) :][:1]
    return [pack(Verb.EQUIP, slot) for slot in slots] + [PASS]


def equip(raid: Raid, task: Task, choice: Choice) -> None:
    order, miner = raid.spent_order, raid.active
    if choice.verb == Verb.PASS:
        discard_tools(raid, miner.seat, [task.card])
        return
    _fill_slot(raid, miner, choice.number, task.card)
    order.finds += (Find(task.card, len(order.path) - 1),)
    raid.record(EventKind.TOOL_EQUIPPED, miner, card=task.card, value=choice.number)


def use_up(raid: Raid, miner: Unit, verb: Verb, means: str) -> None:
    """Discards the single-use Tool, if any, that gave a Miner the weapon or Skill it declared."""
    for slot, held in enumerate(miner.tools):
        tool = raid.catalogue.tools.get(held)
        if tool is not None and tool.single_use:  # noqa: SIM102
            if (tool.weapon if verb == Verb.ATTACK else tool.skill) == means:
                _fill_slot(raid, miner, slot, EMPTY_SLOT)
                return


def _fill_slot(raid: Raid, miner: Unit, slot: int, tool: str) -> None:
    discard_tools(raid, miner.seat, [miner.tools[slot]])
    miner.tools = (*miner.tools[:slot], tool, *miner.tools[slot + 1 :])
    raid.refresh_sheet(miner)
