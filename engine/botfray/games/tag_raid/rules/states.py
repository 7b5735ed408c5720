"""Blocked, Corrosive, Frozen and Slowed."""

from botfray.games.tag_raid.position.news import News
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit


def inflict(raid: Raid, miner: Unit, state: str) -> None:
    """A Miner holds one token for each State. Corrosive rules out Frozen, and Blocked Slowed."""
    if not miner.is_miner or state in miner.sheet.immune:
        return
    if state == "blocked" and not miner.blocked:
        miner.blocked, miner.slowed = True, False
    elif state == "corrosive" and not miner.corrosive:
        miner.corrosive, miner.frozen = 1, False
    elif state == "frozen" and not miner.frozen and not miner.corrosive:
        miner.frozen = True
    elif state == "slowed" and not miner.slowed and not miner.blocked:
        miner.slowed = True
    else:
        return
    raid.tell(News.STATE, miner, card=state, cell=miner.cell)


def recover(raid: Raid, miner: Unit) -> None:
    if miner.has_a_state:
        clear_states(miner)
        raid.tell(News.RECOVERY, miner, cell=miner.cell)


def clear_states(miner: Unit) -> None:
    miner.blocked = miner.frozen = miner.slowed = False
    miner.corrosive = 0
