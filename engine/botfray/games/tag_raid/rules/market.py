"""The Black Market draft of `garage`."""

from typing import Final

from botfray.games.tag_raid.actions import PASS, Choice, Verb, pack
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.position.units import lead_of

BUDGET: Final = 24  # M Oceanas


def begin_lap(raid: Raid, task: Task) -> None:
    """Asks each seat that is still buying: in Timeline order, then in reverse, and so on."""
    if raid.shoppers:
        seats = raid.shoppers[::-1] if task.number % 2 else raid.shoppers
        raid.schedule(
            *[Task(Step.BUY, seat) for seat in seats], Task(Step.DRAFT, number=task.number + 1)
        )


def purchases(raid: Raid, seat: int) -> list[str]:
    cards = [card for miner in raid.waiting if miner.seat == seat for card in miner.cards]
    return [card for card in cards if card in raid.catalogue.market]


def oceanas_left(raid: Raid, seat: int) -> int:
    return BUDGET - sum([raid.catalogue.market[card].cost for card in purchases(raid, seat)])


def on_sale(raid: Raid) -> list[str]:
    sold = [card for miner in raid.waiting for card in miner.cards]
    return [card for card in raid.catalogue.market if card not in sold]


def list_purchases(raid: Raid, task: Task) -> list[int]:
    if len(purchases(raid, task.seat)) >= raid.catalogue.pack.crew.market_slots:
        return [PASS]
    available, budget = on_sale(raid), oceanas_left(raid, task.seat)
    return [
        pack(Verb.BUY, number)
        for number, card in enumerate(raid.catalogue.pack.market)
        if card.id in available and card.cost <= budget
    ] + [PASS]


def buy(raid: Raid, task: Task, choice: Choice) -> None:
    if choice.verb == Verb.PASS:
        raid.shoppers = tuple([seat for seat in raid.shoppers if seat != task.seat])
        raid.record(EventKind.DRAFT_LEFT, seat=task.seat)
        return
    card, miner = raid.catalogue.pack.market[choice.number], raid.unit(lead_of(task.seat))
    miner.cards += (card.id,)
    raid.refresh_sheet(miner)
    raid.record(EventKind.PURCHASE, miner, card=card.id, amount=card.cost)
