"""Describes a legal action in words and as a TagRaidAction, and names targets and amounts."""

from typing import Any, Final

from botfray.games.tag_raid.actions import Choice, Verb, unpack
from botfray.games.tag_raid.data.vocabulary import Entry
from botfray.games.tag_raid.grid.cells import DIRECTIONS, STEPS, cell_name
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.position.units import BEAST, CREW_SIZE, EXTRACTION_POINT, IDS_FOR_A_SEAT
from botfray.games.tag_raid.rules.attacks import Shot, burst_of, shot_at_unit, shots_of_mover
from botfray.games.tag_raid.rules.sight import Scene, scenes_of_order
from botfray.v1.tag_raid_pb2 import TagRaidAction

_PHRASES: Final = {
    Verb.CORPORATION: "Mine for {name}",
    Verb.N4: "Field the {name}",
    Verb.COMPANION: "Bring the {name}",
    Verb.BUY: "Buy {name}",
    Verb.PLACE: "Stand on {cell}, facing {direction}",
    Verb.PLACE_EXTRACTION: "Place an Extraction Point on {cell}",
    Verb.PLACE_BEAST: "Place the MegaBeast at {cell}, facing {direction}",
    Verb.ACTIVATE: "Spend an Order of {target}",
    Verb.STEP: "Step {direction}",
    Verb.STOP: "Stop, facing {direction}",
    Verb.EXTRACT: "Extract Teseum from {cell}",
    Verb.SEARCH: "Search the Tool Container on {cell}",
    Verb.LOOT: "Take the Loot on {cell}",
    Verb.EQUIP: "Put the {name} into slot {number}",
    Verb.MOVE: "Move again",
    Verb.IDLE: "Do nothing",
    Verb.EVADE: "Evade",
    Verb.ATTACK: "Attack with the {name}",
    Verb.USE: "Use {name}",
    Verb.AIM: "Aim a die at {target}",
    Verb.POINT: "Attack the Active Miner on {cell}",
    Verb.ROLL: "Roll for an Access Point",
    Verb.ACCESS: "Pay 2 Neomaterial to respawn at Access Point {number}",
    Verb.PAY: "Pay Seat {number}",
}
_PASSES: Final = {
    Step.BUY: "Leave the Black Market",
    Step.ACTIVATE: "End the Turn",
    Step.EXTRACT: "Do not extract",
    Step.SEARCH: "Take nothing",
    Step.EQUIP: "Discard the Tool",
}


def describe_action(raid: Raid, action: int) -> str:
    choice = unpack(action)
    if choice.verb == Verb.PASS:
        return _PASSES[raid.tasks[-1].step]
    phrase, entry, target = _PHRASES[choice.verb], _entry(raid, choice), ""
    if choice.cell and choice.verb in (Verb.ATTACK, Verb.USE):
        phrase += " from {cell}" if choice.verb == Verb.ATTACK else " on {cell}"
    if choice.verb in (Verb.ACTIVATE, Verb.AIM):
        profile = raid.unit(choice.number).profile.name if choice.number < BEAST else ""
        target = target_name(choice.number, profile)
    return phrase.format(
        name="" if entry is None else entry.name,
        number=choice.number,
        cell=cell_name(choice.cell),
        direction=DIRECTIONS[choice.number % 6],
        target=target,
    )


def action_message(raid: Raid, action: int) -> Any:
    choice = unpack(action)
    entry = _entry(raid, choice)
    kind: Any = int(choice.verb)
    message = TagRaidAction(
        kind=kind, number=choice.number, cell=choice.cell, id="" if entry is None else entry.id
    )
    if choice.verb == Verb.STEP:
        message.destination = raid.active.cell + STEPS[choice.number]
    if choice.verb in (Verb.ATTACK, Verb.AIM, Verb.POINT):
        burst, shots = _shots(raid, choice, message.id)
        for target, shot in shots.items():
            message.shots.add(
                target=target, value=shot.value, burst=burst, damage=shot.damage, threat=shot.threat
            )
    return message


def _entry(raid: Raid, choice: Choice) -> Entry | None:
    catalogue, pack, task = raid.catalogue, raid.catalogue.pack, raid.tasks[-1]
    match choice.verb:
        case Verb.CORPORATION:
            return pack.corporations[choice.number]
        case Verb.N4:
            return pack.n4[choice.number]
        case Verb.COMPANION:
            return catalogue.profiles[pack.crew.companions[choice.number]]
        case Verb.BUY:
            return pack.market[choice.number]
        case Verb.EQUIP:
            return catalogue.tools[task.card]
        case Verb.ATTACK:
            return pack.weapons[choice.number]
        case Verb.USE:
            return pack.skills[choice.number]
        case Verb.AIM | Verb.POINT:
            return catalogue.weapons[raid.spent_order.declared_by(task.unit).means]
    return None


def _shots(raid: Raid, choice: Choice, weapon_id: str) -> tuple[int, dict[int, Shot]]:
    """Returns the Burst of an Attack, and its shot at each target."""
    attacker, active = raid.unit(raid.tasks[-1].unit), raid.active
    weapon = raid.catalogue.weapons[weapon_id]
    if attacker is active:
        scene = Scene(raid, active, choice.cell or raid.spent_order.declared_by(active.id).cell)
        shots = shots_of_mover(scene, weapon)
        if choice.verb == Verb.AIM:
            shots = {choice.number: shots[choice.number]}
        return burst_of(scene.sheet(active), weapon, reacting=False), shots
    scenes = [Scene(raid, active, choice.cell)] if choice.cell else scenes_of_order(raid)
    replies = [shot_at_unit(scene, attacker, weapon, active) for scene in scenes]
    possible = [shot for shot in replies if shot is not None]
    best = {active.id: max(possible)} if possible else {}
    return burst_of(attacker.sheet, weapon, reacting=True), best


def target_name(target: int, profile_name: str) -> str:
    if target == BEAST:
        return "the MegaBeast"
    if target == EXTRACTION_POINT:
        return "the Extraction Point"
    seat, place = divmod(target, IDS_FOR_A_SEAT)
    # A seat may have several Deployable Tools of one kind.
    number = f" {place - CREW_SIZE + 1}" if place > CREW_SIZE else ""
    return f"Seat {seat}'s {profile_name}{number}"


def counted(amount: int, one: str, many: str = "") -> str:
    return f"{amount} {one if amount == 1 else many or one + 's'}"


def listed(parts: list[str]) -> str:
    if len(parts) < 2:
        return parts[0] if parts else "nothing"
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def load_name(load: Load, tools: int = 0) -> str:
    parts = [f"{load.teseum} Teseum"] if load.teseum else []
    if load.bezoar:
        parts.append(f"{load.bezoar} T-Bezoar")
    if tools:
        parts.append(counted(tools, "Tool"))
    return listed(parts)
