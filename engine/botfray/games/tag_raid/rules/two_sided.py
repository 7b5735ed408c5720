"""N4 TAGs, whose cards have two sides."""

from botfray.games.tag_raid.data.cards import Profile
from botfray.games.tag_raid.position.news import News
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit


def other_side(raid: Raid, miner: Unit) -> Profile | None:
    card = raid.catalogue.two_sided.get(miner.profile.id)
    if card is None:
        return None
    return raid.catalogue.profiles[card.back if miner.profile.id == card.front else card.front]


def can_flip(raid: Raid, miner: Unit) -> bool:
    """Wounds are kept, so the other side must be able to bear them."""
    side = other_side(raid, miner)
    return side is not None and miner.wounds + side.wounds - miner.profile.wounds > 0


def flip(raid: Raid, miner: Unit) -> None:
    side = other_side(raid, miner)
    assert side is not None
    raid.tell(News.FLIP, miner, card=side.id, cell=miner.cell)
    miner.profile = side
    raid.refit(miner)


def escape(raid: Raid, miner: Unit) -> bool:
    """Whether an Escape System saves a Miner that has no Wounds left. It keeps its States."""
    card = raid.catalogue.two_sided.get(miner.profile.id)
    if card is None or not card.escape_system or miner.profile.id != card.front:
        return False
    miner.damage = 0
    flip(raid, miner)
    return True


def rebuild(raid: Raid, miner: Unit) -> None:
    """A dead N4 TAG comes back on its front side."""
    card = raid.catalogue.two_sided.get(miner.profile.id)
    if card is not None:
        miner.profile = raid.catalogue.profiles[card.front]
