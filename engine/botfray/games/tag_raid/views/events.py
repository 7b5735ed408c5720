"""Turns event records into TagRaidEvent messages, each with a sentence."""

from typing import Any, Final

from botfray.games.tag_raid.data.catalogue import Catalogue
from botfray.games.tag_raid.dice.rolls import success_value
from botfray.games.tag_raid.grid.cells import DIRECTIONS, cell_name
from botfray.games.tag_raid.position.events import EventKind, EventRecord
from botfray.games.tag_raid.views.descriptions import counted, listed, load_name, target_name
from botfray.games.tag_raid.views.observation import load_message
from botfray.v1.tag_raid_pb2 import TagRaidEvent

_SENTENCES: Final = {
    EventKind.CORPORATION: "{seat} mines for {card}",
    EventKind.RECRUIT: "{seat} fields the {profile}.",
    EventKind.PURCHASE: "For {amount} M Oceanas, {seat} buys {card}",
    EventKind.DRAFT_LEFT: "{seat} is done at the Black Market.",
    EventKind.ACCESS_ROLL: "{seat} rolls {dice}, and comes in at Access Point {value}.",
    EventKind.ACCESS_BOUGHT: "{seat} pays to come in at Access Point {value}.",
    EventKind.DEPLOYMENT: "{unit} is placed on {cell}.",
    EventKind.EXTRACTION_POINT: "{seat} places an Extraction Point on {cell}.",
    EventKind.ROUND: "Round {amount} begins.",
    EventKind.EVENT: "The Event is {card}",
    EventKind.TURN: "It is {seat}'s Turn.",
    EventKind.ORDER: "{unit} spends an Order, and has {amount} left.",
    EventKind.STEP: "{unit} steps {direction}.",
    EventKind.STOP: "{unit} stops on {cell}, facing {direction}.",
    EventKind.SECOND_MOVE: "{unit} moves again.",
    EventKind.IDLE: "{unit} does nothing{reaction}.",
    EventKind.EVADE: "{unit} tries to evade{reaction}.",
    EventKind.ATTACK: "{unit} attacks with the {weapon}{reaction}.",
    EventKind.AIM: "{unit} aims {dice_count} at {target}.",
    EventKind.SKILL: "{unit} uses {skill}{reaction}.",
    EventKind.VOID: "{unit} has no occasion for what it declared, and does nothing.",
    EventKind.ATTACK_ROLL: "{unit} needs {need} against {target}, and rolls {dice}: {successes}.",
    EventKind.EVADE_ROLL: "{unit} needs {need} to evade, and rolls {dice}: {verdict}.",
    EventKind.WILL_ROLL: "{unit} needs {need} for its Skill, and rolls {dice}: {verdict}.",
    EventKind.HIT: "{unit} lands {hits} on {target}{criticals}.",
    EventKind.THREAT: "The MegaBeast's Threat is {value}, and {unit} beats it with {dice_count}.",
    EventKind.SAVING_ROLL: (
        "{unit} must roll above {value} to be unhurt, and rolls {dice}: {failures}."
    ),
    EventKind.DODGE: "{unit} has evaded, and ends on {cell}, facing {direction}.",
    EventKind.WOUND: "{unit} loses {wounds}, and has {value} left.",
    EventKind.STATE: "{unit} is {state}.",
    EventKind.RECOVERY: "{unit} shakes off its States.",
    EventKind.HEALING: "{unit} regains {wounds}, and has {value}.",
    EventKind.EXTRA_ORDER: "{unit} gains {orders}.",
    EventKind.FLIP: "{unit} becomes the {profile}.",
    EventKind.DEATH: "{unit} is destroyed.",
    EventKind.LOOT_DROPPED: "{unit} leaves {loot} as Loot on {cell}.",
    EventKind.LOOT_TAKEN: "{unit} picks up {loot}.",
    EventKind.TOOL_DRAWN: "{unit} finds {card}",
    EventKind.TOOL_EQUIPPED: "{unit} equips the {tool}.",
    EventKind.TOOL_DISCARDED: "{seat} discards the {tool}.",
    EventKind.EXTRACTION: "{unit} digs out {amount} Teseum.",
    EventKind.GAIN: "{seat} gains {load}.",
    EventKind.LOSS: "{load} of {seat}'s goes back to the reserve.",
    EventKind.PAYMENT: "{seat} pays {load} to Seat {value}.",
    EventKind.STORAGE: "{seat} puts {load} safely into its Warehouse.",
    EventKind.LOADING: "{unit} loads {load} for the Warehouse.",
    EventKind.DETONATION: "{unit} explodes.",
    EventKind.BEAST_ENTRY: "The MegaBeast, a {species}, rises at {cell}.",
    EventKind.BEAST_EVENT: "The MegaBeast's Event is {card}",
    EventKind.BEAST_MOVE: "The MegaBeast goes after {target}, to {cell}.",
    EventKind.BEAST_TURN: "The MegaBeast turns towards {target}.",
    EventKind.BEAST_ATTACK: "The MegaBeast sees {target}, and draws the Attack {attack}.",
    EventKind.BEAST_SKILL: "The MegaBeast sees {target}, and uses its Skill. {card}",
    EventKind.BEAST_HIT: "The MegaBeast's {id} lands {hits} on {target}.",
    EventKind.BEAST_WOUND: "{unit} deals the MegaBeast {wounds}, which leaves it {value}.",
    EventKind.BEAST_RAGE: "The MegaBeast reaches Rage Level {amount}. {card}",
    EventKind.BEAST_HEALING: "The MegaBeast regains {wounds}, and has {value}.",
    EventKind.BEAST_EXIT: "The MegaBeast leaves, for now.",
    EventKind.BEAST_DEATH: "{unit} kills the MegaBeast, and takes the Hunting Trophy.",
    EventKind.FORFEIT: "{seat} leaves the match by {id}.",
    EventKind.END: "The match is over: {ending}.",
}
_STATES: Final = {
    "blocked": "Blocked: it can do nothing but rest",
    "corrosive": "in the Corrosive State: acid will wound it unless it rests",
    "frozen": "Frozen: its Armor is halved until it rests",
    "slowed": "Slowed: it moves one step at a time until it rests",
}
_ENDINGS: Final = {"neomaterial": "a seat has 12 Neomaterial", "rounds": "that was the last round"}


def event_message(catalogue: Catalogue, record: EventRecord) -> Any:
    kind: Any = int(record.kind)
    return TagRaidEvent(
        kind=kind,
        text=_SENTENCES[record.kind].format_map(_Words(catalogue, record)),
        seat=record.seat,
        unit=record.unit,
        target=record.target,
        card=record.card,
        origin=record.origin,
        cell=record.cell,
        amount=record.amount,
        value=record.value,
        dice=record.dice,
        load=load_message(record.load) if record.load.total else None,
    )


class _Words:
    """Fills the blanks of a sentence. Most records fit only a few, so each is made on demand."""

    def __init__(self, catalogue: Catalogue, record: EventRecord) -> None:
        self._catalogue = catalogue
        self._record = record

    def __getitem__(self, blank: str) -> str:
        return self._position(blank) or self._quantity(blank) or self._from_pack(blank)

    def _position(self, blank: str) -> str:
        record = self._record
        match blank:
            case "seat":
                return f"Seat {record.seat}"
            case "unit":
                return target_name(record.unit, record.unit_name)
            case "target":
                return target_name(record.target, record.target_name)
            case "reaction" if record.target >= 0:
                return f", in reaction to {self['target']}"
            case "cell":
                return cell_name(record.cell)
            case "direction":
                return DIRECTIONS[record.value]
            case "state":
                return _STATES[record.card]
            case "ending":
                return _ENDINGS.get(record.card, "nobody is left to play against")
            case "id":
                return record.card
        return ""

    def _quantity(self, blank: str) -> str:
        record, amount = self._record, self._record.amount
        match blank:
            case "amount":
                return str(amount)
            case "value":
                return str(record.value)
            case "need":
                return f"{success_value(record.value)} or less"
            case "dice":
                return listed([str(die) for die in record.dice])
            case "dice_count":
                return counted(amount, "die", "dice")
            case "successes":
                return counted(amount, "success", "successes")
            case "verdict":
                return "a success" if amount else "a failure"
            case "criticals" if record.value:
                return f", with {counted(record.value, 'Critical')}"
            case "criticals" if not amount:
                return ", whose own roll cancels them"
            case "hits" | "failures":
                return counted(amount, blank[:-1])
            case "wounds" | "orders":
                return counted(amount, blank[:-1].capitalize())
            case "load":
                return load_name(record.load)
            case "loot":
                return load_name(record.load, amount)
        return ""

    def _from_pack(self, blank: str) -> str:
        catalogue, card = self._catalogue, self._record.card
        match blank:
            case "profile":
                return catalogue.profiles[card].name
            case "weapon":
                return catalogue.weapons[card].name
            case "skill":
                return catalogue.skills[card].name
            case "tool":
                return catalogue.tools[card].name
            case "species":
                return catalogue.species[card].name
            case "attack":
                return catalogue.attack_cards[card].name
            case "card":
                return self._card_text()
        return ""

    def _card_text(self) -> str:
        catalogue, record = self._catalogue, self._record
        if record.kind == EventKind.BEAST_SKILL:
            return catalogue.species[record.card].skill.text
        if record.kind == EventKind.BEAST_RAGE:
            return catalogue.species[record.card].levels[record.value].rage[record.amount - 1].text
        entry: Any
        if record.kind == EventKind.BEAST_EVENT:
            entry = catalogue.beast_events[catalogue.pack.beasts[record.value].id][record.card]
        else:
            entry = (catalogue.events if record.kind == EventKind.EVENT else catalogue.cards)[
                record.card
            ]
        return f"{entry.name}. {entry.text}"
