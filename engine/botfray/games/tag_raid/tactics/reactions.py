"""Judging an ARO."""

from botfray.games.tag_raid.actions import Choice, Verb
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.rules.sight import Scene, scenes_of_order
from botfray.games.tag_raid.rules.volleys import evade_value
from botfray.games.tag_raid.tactics.fights import best_blow
from botfray.games.tag_raid.tactics.prices import Prices
from botfray.games.tag_raid.tactics.skills import skill_worth


def reaction_worth(raid: Raid, choice: Choice, prices: Prices) -> float:
    """What an ARO gains, and what it saves if the Active Miner attacks this unit."""
    unit, active, scenes = raid.unit(raid.agenda[-1].unit), raid.active, scenes_of_order(raid)
    if choice.verb == Verb.USE:
        return 0.3 * skill_worth(raid, unit, raid.catalogue.pack.skills[choice.number], choice.cell)
    if choice.verb == Verb.POINT:
        weapon = raid.spent_order.declared_by(unit.id).means
        point = best_blow(prices, [Scene(raid, active, choice.cell)], unit, active, weapon)
        return 0 if point is None else point.worth
    if choice.verb == Verb.IDLE:
        return 0
    own = None
    if choice.verb == Verb.ATTACK:
        own = best_blow(prices, scenes, unit, active, raid.catalogue.pack.weapons[choice.number].id)
        if own is None:
            return 0.01  # in case the Active Miner comes closer
    dice = (evade_value(scenes, unit, [active]), 1) if own is None else own.dice
    incoming = best_blow(prices, scenes, active, unit)
    if incoming is None:
        return 0.005 if own is None else own.worth
    faced = incoming.worth - incoming.worth_against(dice, unit, prices)
    if own is None:
        return 0.7 * faced
    faced += own.worth_against(incoming.dice, active, prices)
    return 0.7 * faced + 0.3 * own.worth
