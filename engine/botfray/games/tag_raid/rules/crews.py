"""Picking Corporations, N4 TAGs and companions, and flipping an N4 TAG's two-sided card."""

from botfray.games.tag_raid.actions import Choice, Verb, pack
from botfray.games.tag_raid.data.cards import Profile
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Task
from botfray.games.tag_raid.position.units import Unit, lead_of


def list_corporations(raid: Raid, task: Task) -> list[int]:
    taken = [card for miner in raid.waiting for card in miner.cards]
    corporations = enumerate(raid.catalogue.pack.corporations)
    return [pack(Verb.CORPORATION, number) for number, card in corporations if card.id not in taken]


def pick_corporation(raid: Raid, task: Task, choice: Choice) -> None:
    """Recruits the Corporation's Miners. Its Special Ability goes to the lead Miner."""
    crew, card = raid.catalogue.pack.crew, raid.catalogue.pack.corporations[choice.number]
    raid.record(EventKind.CORPORATION, seat=task.seat, card=card.id)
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
    """Lists the companions that a seat may add. A Corporation has one Miner of each kind."""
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
    raid.record(EventKind.RECRUIT, miner, card=profile)


def other_side(raid: Raid, miner: Unit) -> Profile | None:
    card = raid.catalogue.two_sided.get(miner.profile.id)
    if card is None:
        return None
    return raid.catalogue.profiles[card.back if miner.profile.id == card.front else card.front]


def can_flip(raid: Raid, miner: Unit) -> bool:
    """Says whether the card has another side that would survive the Wounds already lost."""
    side = other_side(raid, miner)
    return side is not None and miner.wounds + side.wounds - miner.profile.wounds > 0


def flip(raid: Raid, miner: Unit) -> None:
    side = other_side(raid, miner)
    assert side is not None
    raid.record(EventKind.FLIP, miner, card=side.id, cell=miner.cell)
    miner.profile = side
    raid.refresh_sheet(miner)


def escape(raid: Raid, miner: Unit) -> bool:
    """Flips a Miner with no Wounds left if it has an Escape System, and says whether it did.

    The Miner keeps its States.
    """
    card = raid.catalogue.two_sided.get(miner.profile.id)
    if card is None or not card.escape_system or miner.profile.id != card.front:
        return False
    miner.damage = 0
    flip(raid, miner)
    return True


def rebuild(raid: Raid, miner: Unit) -> None:
    """Turns a dead N4 TAG back to its front side, on which it respawns."""
    card = raid.catalogue.two_sided.get(miner.profile.id)
    if card is not None:
        miner.profile = raid.catalogue.profiles[card.front]
