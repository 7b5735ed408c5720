"""Reports as TagRaidEvent messages, each with a sentence."""

from typing import Any, Final

from botfray.games.tag_raid.data.catalogue import Catalogue
from botfray.games.tag_raid.dice.rolls import success_value
from botfray.games.tag_raid.grid.cells import DIRECTIONS, cell_name
from botfray.games.tag_raid.position.news import News, Report
from botfray.games.tag_raid.views.names import counted, haul_name, listed, target_name
from botfray.games.tag_raid.views.observation import load_message
from botfray.v1.tag_raid_pb2 import TagRaidEvent

_SENTENCES: Final = {
    News.CORPORATION: "{seat} mines for {card}",
    News.RECRUIT: "{seat} fields the {profile}.",
    News.PURCHASE: "For {amount} M Oceanas, {seat} buys {card}",
    News.DRAFT_LEFT: "{seat} is done at the Black Market.",
    News.ACCESS_ROLL: "{seat} rolls {dice}, and comes in at Access Point {value}.",
    News.ACCESS_BOUGHT: "{seat} pays to come in at Access Point {value}.",
    News.DEPLOYMENT: "{unit} is placed on {cell}.",
    News.EXTRACTION_POINT: "{seat} places an Extraction Point on {cell}.",
    News.ROUND: "Round {amount} begins.",
    News.EVENT: "The Event is {card}",
    News.TURN: "It is {seat}'s Turn.",
    News.ORDER: "{unit} spends an Order, and has {amount} left.",
    News.STEP: "{unit} steps {direction}.",
    News.STOP: "{unit} stops on {cell}, facing {direction}.",
    News.SECOND_MOVE: "{unit} moves again.",
    News.IDLE: "{unit} does nothing{reaction}.",
    News.EVADE: "{unit} tries to evade{reaction}.",
    News.ATTACK: "{unit} attacks with the {weapon}{reaction}.",
    News.AIM: "{unit} aims {dice_count} at {target}.",
    News.SKILL: "{unit} uses {skill}{reaction}.",
    News.VOID: "{unit} has no occasion for what it declared, and does nothing.",
    News.ATTACK_ROLL: "{unit} needs {need} against {target}, and rolls {dice}: {successes}.",
    News.EVADE_ROLL: "{unit} needs {need} to evade, and rolls {dice}: {verdict}.",
    News.WILL_ROLL: "{unit} needs {need} for its Skill, and rolls {dice}: {verdict}.",
    News.HIT: "{unit} lands {hits} on {target}{criticals}.",
    News.THREAT: "The MegaBeast's Threat is {value}, and {unit} beats it with {dice_count}.",
    News.SAVING_ROLL: "{unit} must roll above {value} to be unhurt, and rolls {dice}: {failures}.",
    News.DODGE: "{unit} has evaded, and ends on {cell}, facing {direction}.",
    News.WOUND: "{unit} loses {wounds}, and has {value} left.",
    News.STATE: "{unit} is {state}.",
    News.RECOVERY: "{unit} shakes off its States.",
    News.HEALING: "{unit} regains {wounds}, and has {value}.",
    News.EXTRA_ORDER: "{unit} gains {orders}.",
    News.FLIP: "{unit} becomes the {profile}.",
    News.DEATH: "{unit} is destroyed.",
    News.LOOT_DROPPED: "{unit} leaves {loot} as Loot on {cell}.",
    News.LOOT_TAKEN: "{unit} picks up {loot}.",
    News.TOOL_DRAWN: "{unit} finds {card}",
    News.TOOL_EQUIPPED: "{unit} equips the {tool}.",
    News.TOOL_DISCARDED: "{seat} discards the {tool}.",
    News.EXTRACTION: "{unit} digs out {amount} Teseum.",
    News.GAIN: "{seat} gains {load}.",
    News.LOSS: "{load} of {seat}'s goes back to the reserve.",
    News.PAYMENT: "{seat} pays {load} to Seat {value}.",
    News.STORAGE: "{seat} puts {load} safely into its Warehouse.",
    News.LOADING: "{unit} loads {load} for the Warehouse.",
    News.DETONATION: "{unit} explodes.",
    News.BEAST_ENTRY: "The MegaBeast, a {species}, rises at {cell}.",
    News.BEAST_EVENT: "The MegaBeast's Event is {card}",
    News.BEAST_MOVE: "The MegaBeast goes after {target}, to {cell}.",
    News.BEAST_TURN: "The MegaBeast turns towards {target}.",
    News.BEAST_ATTACK: "The MegaBeast sees {target}, and draws the Attack {attack}.",
    News.BEAST_SKILL: "The MegaBeast sees {target}, and uses its Skill. {card}",
    News.BEAST_HIT: "The MegaBeast's {id} lands {hits} on {target}.",
    News.BEAST_WOUND: "{unit} deals the MegaBeast {wounds}, which leaves it {value}.",
    News.BEAST_RAGE: "The MegaBeast reaches Rage Level {amount}. {card}",
    News.BEAST_HEALING: "The MegaBeast regains {wounds}, and has {value}.",
    News.BEAST_EXIT: "The MegaBeast leaves, for now.",
    News.BEAST_DEATH: "{unit} kills the MegaBeast, and takes the Hunting Trophy.",
    News.FORFEIT: "{seat} leaves the match by {id}.",
    News.END: "The match is over: {ending}.",
}
_STATES: Final = {
    "blocked": "Blocked: it can do nothing but rest",
    "corrosive": "in the Corrosive State: acid will wound it unless it rests",
    "frozen": "Frozen: its Armor is halved until it rests",
    "slowed": "Slowed: it moves one step at a time until it rests",
}
_ENDINGS: Final = {"neomaterial": "a seat has 12 Neomaterial", "rounds": "that was the last round"}


def event_message(catalogue: Catalogue, report: Report) -> Any:
    kind: Any = int(report.kind)
    return TagRaidEvent(
        kind=kind,
        text=_SENTENCES[report.kind].format_map(_Words(catalogue, report)),
        seat=report.seat,
        unit=report.unit,
        target=report.target,
        card=report.card,
        origin=report.origin,
        cell=report.cell,
        amount=report.amount,
        value=report.value,
        dice=report.dice,
        load=load_message(report.load) if report.load.total else None,
    )


class _Words:
    """Fills the blanks of a sentence. Most reports fit only a few, so each is made on demand."""

    def __init__(self, catalogue: Catalogue, report: Report) -> None:
        self._catalogue = catalogue
        self._report = report

    def __getitem__(self, blank: str) -> str:
        return self._position(blank) or self._quantity(blank) or self._from_pack(blank)

    def _position(self, blank: str) -> str:
        report = self._report
        match blank:
            case "seat":
                return f"Seat {report.seat}"
            case "unit":
                return target_name(report.unit, report.unit_name)
            case "target":
                return target_name(report.target, report.target_name)
            case "reaction" if report.target >= 0:
                return f", in reaction to {self['target']}"
            case "cell":
                return cell_name(report.cell)
            case "direction":
                return DIRECTIONS[report.value]
            case "state":
                return _STATES[report.card]
            case "ending":
                return _ENDINGS.get(report.card, "nobody is left to play against")
            case "id":
                return report.card
        return ""

    def _quantity(self, blank: str) -> str:
        report, amount = self._report, self._report.amount
        match blank:
            case "amount":
                return str(amount)
            case "value":
                return str(report.value)
            case "need":
                return f"{success_value(report.value)} or less"
            case "dice":
                return listed([str(die) for die in report.dice])
            case "dice_count":
                return counted(amount, "die", "dice")
            case "successes":
                return counted(amount, "success", "successes")
            case "verdict":
                return "a success" if amount else "a failure"
            case "criticals" if report.value:
                return f", with {counted(report.value, 'Critical')}"
            case "criticals" if not amount:
                return ", whose own roll cancels them"
            case "hits" | "failures":
                return counted(amount, blank[:-1])
            case "wounds" | "orders":
                return counted(amount, blank[:-1].capitalize())
            case "load":
                return haul_name(report.load)
            case "loot":
                return haul_name(report.load, amount)
        return ""

    def _from_pack(self, blank: str) -> str:
        catalogue, card = self._catalogue, self._report.card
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
        catalogue, report = self._catalogue, self._report
        if report.kind == News.BEAST_SKILL:
            return catalogue.species[report.card].skill.text
        if report.kind == News.BEAST_RAGE:
            return catalogue.species[report.card].levels[report.value].rage[report.amount - 1].text
        entry: Any
        if report.kind == News.BEAST_EVENT:
            entry = catalogue.beast_events[catalogue.pack.beasts[report.value].id][report.card]
        else:
            entry = (catalogue.events if report.kind == News.EVENT else catalogue.cards)[
                report.card
            ]
        return f"{entry.name}. {entry.text}"
