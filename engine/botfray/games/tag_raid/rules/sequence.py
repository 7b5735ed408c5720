"""The state machine. Each task is a decision, or a step that runs by itself.

`opening` sets the first tasks, `rounds` those of a Game Round, and `orders` those of an Order.
"""

from collections.abc import Callable
from typing import Final

from botfray.games.tag_raid.actions import Choice, unpack
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.rules import (
    beast_combat,
    beast_movement,
    crews,
    deployment,
    market,
    movement,
    neomaterial,
    orders,
    reactions,
    resolution,
    rounds,
    tools,
)

Lister = Callable[[Raid, Task], list[int]]
Player = Callable[[Raid, Task, Choice], None]

_DECISIONS: Final[dict[Step, tuple[Lister, Player]]] = {
    Step.CORPORATION: (crews.list_corporations, crews.pick_corporation),
    Step.N4: (crews.list_n4_tags, crews.pick_n4_tag),
    Step.COMPANION: (crews.list_companions, crews.pick_companion),
    Step.BUY: (market.list_purchases, market.buy),
    Step.DEPLOY: (deployment.list_places, deployment.place),
    Step.PLACE_EXTRACTION: (neomaterial.list_sites, neomaterial.place_point),
    Step.PLACE_BEAST: (beast_movement.list_entries, beast_movement.place),
    Step.ACTIVATE: (orders.list_activations, orders.activate),
    Step.MOVE: (movement.list_steps, movement.step_or_stop),
    Step.EXTRACT: (neomaterial.list_extractions, neomaterial.extract_by_moving),
    Step.SEARCH: (tools.list_searches, tools.search),
    Step.EQUIP: (tools.list_slots, tools.equip),
    Step.REACT: (reactions.list_reactions, orders.declare),
    Step.SKILL: (orders.list_second_skills, orders.declare),
    Step.AIM: (orders.list_targets, orders.aim),
    Step.POINT: (reactions.list_points, reactions.pick_point),
    Step.DODGE: (movement.list_dodges, movement.dodge),
    Step.RESPAWN: (deployment.list_respawns, deployment.respawn),
    Step.PAY: (deployment.list_payees, deployment.pay),
}

_AUTOMATIC: Final[dict[Step, Callable[[Raid, Task], None]]] = {
    Step.DRAFT: market.begin_lap,
    Step.ARRIVE: deployment.arrive,
    Step.ROUND: rounds.begin_round,
    Step.EVENT: rounds.draw_event,
    Step.BEAST_ENTRY: beast_movement.summon,
    Step.BEAST_EVENT: rounds.draw_beast_event,
    Step.TURN: rounds.begin_turn,
    Step.ARO_CHECK: reactions.check_for_aros,
    Step.BEAST_ARO: beast_combat.declare_aro,
    Step.MEASURE: reactions.measure,
    Step.RESOLVE: resolution.resolve,
    Step.RESPAWNS: deployment.call_respawns,
    Step.CONCLUDE: orders.conclude,
    Step.END_TURN: rounds.end_turn,
    Step.END_ROUND: rounds.end_round,
}


def advance(raid: Raid) -> list[int]:
    """Runs on to the next decision, and returns its actions: none once the match is over.

    A decision with nothing to choose from, such as the point of a void Attack, is dropped.
    """
    while not raid.ending:
        task = raid.tasks[-1]
        decision = _DECISIONS.get(task.step)
        if decision is None:
            _AUTOMATIC[task.step](raid, raid.tasks.pop())
            continue
        actions = decision[0](raid, task)
        if actions:
            return actions
        raid.tasks.pop()
    return []


def play(raid: Raid, action: int) -> None:
    task = raid.tasks.pop()
    _DECISIONS[task.step][1](raid, task, unpack(action))
