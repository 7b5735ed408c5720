"""The Order Expenditure Sequence, and the Skills that are declared in it."""

from botfray.games.tag_raid.actions import EVADE, IDLE, MOVE, PASS, Choice, Verb, pack
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.order import Declaration, Order
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.rules.attacks import Shot, burst_of, shots_of_mover
from botfray.games.tag_raid.rules.beast_movement import turn_towards
from botfray.games.tag_raid.rules.movement import begin_move
from botfray.games.tag_raid.rules.reactions import FIRST_WINDOW, SECOND_WINDOW
from botfray.games.tag_raid.rules.sight import Scene, scenes_of_order
from botfray.games.tag_raid.rules.skills import list_uses


def list_activations(raid: Raid, task: Task) -> list[int]:
    ready = [unit for unit in raid.units if unit.seat == task.seat and unit.orders > 0]
    return [pack(Verb.ACTIVATE, unit.id) for unit in ready] + [PASS]


def activate(raid: Raid, task: Task, choice: Choice) -> None:
    if choice.verb == Verb.PASS:
        return
    seat, miner = task.seat, raid.unit(choice.number)
    miner.orders -= 1
    raid.order = Order(miner.id, (miner.cell,))
    raid.record(EventKind.ORDER, miner, cell=miner.cell, amount=miner.orders)
    raid.schedule(
        Task(Step.ARO_CHECK, seat, number=FIRST_WINDOW),
        Task(Step.SKILL, seat, miner.id),
        Task(Step.ARO_CHECK, seat, number=SECOND_WINDOW),
        Task(Step.MEASURE, seat),
        Task(Step.RESOLVE, seat),
        Task(Step.CONCLUDE, seat),
        task,
    )
    begin_move(raid, miner, 0)


def list_second_skills(raid: Raid, task: Task) -> list[int]:
    miner = raid.active
    if miner.blocked:
        return [MOVE]
    # Of the points that give a weapon the same shots, only the latest is offered.
    attacks: dict[tuple[str, int, tuple[tuple[int, Shot], ...]], int] = {}
    for scene in scenes_of_order(raid):
        sheet = scene.sheet(miner)
        for weapon in sheet.weapons:
            shots = shots_of_mover(scene, weapon)
            if shots:
                burst = burst_of(sheet, weapon, reacting=False)
                action = pack(Verb.ATTACK, raid.catalogue.weapon_numbers[weapon.id], scene.cell)
                attacks.setdefault((weapon.id, burst, tuple(shots.items())), action)
    return [*attacks.values(), *list_uses(raid, miner, reacting=False), MOVE, EVADE, IDLE]


def declare(raid: Raid, task: Task, choice: Choice) -> None:
    """Declares the Active Miner's second Skill, or another unit's ARO."""
    unit, verb, means = raid.unit(task.unit), choice.verb, ""
    victim = None if task.step == Step.SKILL else raid.active
    if verb == Verb.ATTACK:
        means = raid.catalogue.pack.weapons[choice.number].id
        raid.record(
            EventKind.ATTACK, unit, victim=victim, card=means, origin=choice.cell or unit.cell
        )
        if victim is None:
            raid.schedule(Task(Step.AIM, unit.seat, unit.id))
    elif verb == Verb.USE:
        means = raid.catalogue.pack.skills[choice.number].id
        raid.record(EventKind.SKILL, unit, victim=victim, card=means, cell=choice.cell or unit.cell)
    elif verb == Verb.MOVE:
        raid.record(EventKind.SECOND_MOVE, unit, cell=unit.cell)
        begin_move(raid, unit, 1)
    else:
        raid.record(
            EventKind.EVADE if verb == Verb.EVADE else EventKind.IDLE,
            unit,
            victim=victim,
            cell=unit.cell,
        )
    raid.spent_order.declare(Declaration(unit.id, verb, means, choice.cell))


def list_targets(raid: Raid, task: Task) -> list[int]:
    attack = raid.spent_order.declared_by(task.unit)
    scene = Scene(raid, raid.active, attack.cell)
    shots = shots_of_mover(scene, raid.catalogue.weapons[attack.means])
    return [pack(Verb.AIM, target) for target in shots]


def aim(raid: Raid, task: Task, choice: Choice) -> None:
    """Gives one die of the Burst to a target."""
    attack, miner = raid.spent_order.declared_by(task.unit), raid.active
    targets = (*attack.targets, choice.number)
    raid.spent_order.declare(Declaration(miner.id, Verb.ATTACK, attack.means, attack.cell, targets))
    sheet = Scene(raid, miner, attack.cell).sheet(miner)
    if len(targets) < burst_of(sheet, raid.catalogue.weapons[attack.means], reacting=False):
        raid.schedule(task)
        return
    units = {unit.id: unit for unit in raid.units}
    for target in sorted(set(targets)):
        dice = targets.count(target)
        raid.record(
            EventKind.AIM,
            miner,
            victim=units.get(target),
            target=target,
            origin=attack.cell,
            amount=dice,
        )


def conclude(raid: Raid, task: Task) -> None:
    """Ends the Order. A MegaBeast that declared no ARO turns to the Active Miner, of any kind."""
    beast = raid.present_beast
    if beast is not None and not raid.spent_order.beast_reacted:
        turn_towards(raid, beast, raid.active)
    raid.order = None
