"""Neomaterial on its way into and out of Cargo Zones and Warehouses."""

from botfray.games.tag_raid.position.neomaterial import WAREHOUSE_CAP, Load, stow
from botfray.games.tag_raid.position.news import News
from botfray.games.tag_raid.position.raid import Raid


def gain(raid: Raid, seat: int, load: Load) -> None:
    """From the reserve."""
    if load.total:
        raid.tell(News.GAIN, seat=seat, load=load)
        receive(raid, seat, load)


def receive(raid: Raid, seat: int, load: Load) -> None:
    raid.cargo[seat], raid.warehouse[seat], excess = stow(
        raid.cargo[seat], raid.warehouse[seat], load
    )
    return_to_reserve(raid, seat, excess)


def take_from_cargo(raid: Raid, seat: int, load: Load) -> Load:
    raid.cargo[seat] = raid.cargo[seat].minus(load)
    return load


def return_to_reserve(raid: Raid, seat: int, load: Load) -> None:
    if load.total:
        raid.tell(News.LOSS, seat=seat, load=load)


def warehouse_room(raid: Raid, seat: int) -> int:
    return WAREHOUSE_CAP - raid.warehouse[seat].total


def store(raid: Raid, seat: int, load: Load) -> None:
    """The load must fit in the Warehouse."""
    if load.total:
        raid.warehouse[seat] = raid.warehouse[seat].plus(load)
        raid.tell(News.STORAGE, seat=seat, load=load)
