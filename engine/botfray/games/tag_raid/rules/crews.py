"""Picking Corporations, N4 TAGs and companions."""

from botfray.games.tag_raid.actions import Choice, Verb, pack
from botfray.games.tag_raid.position.agenda import Task
from botfray.games.tag_raid.position.news import News
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import lead_of


def list_corporations(raid: Raid, task: Task) -> list[int]:
    taken = [card for miner in raid.waiting for card in miner.cards]
    corporations = enumerate(raid.catalogue.pack.corporations)
    return [pack(Verb.CORPORATION, number) for number, card in corporations if card.id not in taken]


def pick_corporation(raid: Raid, task: Task, choice: Choice) -> None:
    """Its Special Ability goes to the lead Miner."""
    crew, card = raid.catalogue.pack.crew, raid.catalogue.pack.corporations[choice.number]
    raid.tell(News.CORPORATION, seat=task.seat, card=card.id)
    _recruit(raid, task.seat, crew.tag if raid.mode.lead == "tag" else crew.prospector, (card.id,))
    if raid.mode.escort:
        _recruit(raid, task.seat, crew.prospector, ())


def list_n4_tags(raid: Raid, task: Task) -> list[int]:
    taken = [miner.profile.id for miner in raid.waiting]
    cards = enumerate(raid.catalogue.pack.n4)
    return [pack(Verb.N4, number) for number, card in cards if card.front not in taken]


def pick_n4_tag(raid: Raid, task: Task, choice: Choice) -> None:
    _recruit(raid, task.seat, raid.catalogue.pack.n4[choice.number].front, ())


def list_companions(raid: Raid, task: Task) -> list[int]:
    """A Corporation has one Miner of each kind."""
    kinds = [miner.kind for miner in raid.waiting if miner.seat == task.seat]
    return [
        pack(Verb.COMPANION, number)
        for number, profile in enumerate(raid.catalogue.pack.crew.companions)
        if raid.catalogue.profiles[profile].kind not in kinds
    ]


def pick_companion(raid: Raid, task: Task, choice: Choice) -> None:
    _recruit(raid, task.seat, raid.catalogue.pack.crew.companions[choice.number], ())


def _recruit(raid: Raid, seat: int, profile: str, cards: tuple[str, ...]) -> None:
    place = len([miner for miner in raid.waiting if miner.seat == seat])
    miner = raid.new_unit(lead_of(seat) + place, raid.catalogue.profiles[profile], cards)
    raid.waiting.append(miner)
    raid.tell(News.RECRUIT, miner, card=profile)
