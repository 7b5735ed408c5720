"""Writes an observation as text that a person or a language model can play from."""

from collections.abc import Iterable, Mapping
from typing import Any, Final

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.data.cards import DEPLOYABLE_KINDS, Weapon
from botfray.games.tag_raid.data.catalogue import catalogue_of
from botfray.games.tag_raid.data.vocabulary import Entry
from botfray.games.tag_raid.grid.cells import (
    AXES,
    DIRECTIONS,
    cell_name,
    coordinates,
    flower,
    hexagon_of,
)
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.position.units import BEAST
from botfray.games.tag_raid.rules.rounds import LAST_ROUND, WINNING_SCORE
from botfray.games.tag_raid.views.descriptions import counted, listed, load_name, target_name
from botfray.rules.setup import Setup

_SCENERY: Final = ".o#"  # by height
_HOLE: Final = "_"
_LETTERS: Final = {
    "tag": "T",
    "prospector": "P",
    "hacker": "H",
    "engineer": "E",
    "rem": "R",
    "turret": "g",
    "charge": "d",
    "cover": "c",
}
_KEY: Final = (
    "Key: . ground, o low scenery, # tall scenery, _ hole, a Access Point, C Tool Container, "
    "X Extraction Point,",
    "$ Loot, M MegaBeast, ~ Difficult Terrain, ! Impassable Terrain. "
    "A unit is a letter and its seat, as listed below.",
    "A cell is (q, r). Each row is labelled with its first cell, and q grows by 1 with each mark.",
    "Steps: "
    + ", ".join(f"{name} ({q:+}, {r:+})" for name, (q, r) in zip(DIRECTIONS, AXES, strict=True))
    + ".",
)
_DECISIONS: Final = {
    Step.CORPORATION: "pick a Corporation",
    Step.N4: "pick an N4 TAG",
    Step.COMPANION: "pick a companion",
    Step.BUY: "buy at the Black Market, or leave it",
    Step.DEPLOY: "place {unit} at Access Point {number}",
    Step.PLACE_EXTRACTION: "place an Extraction Point",
    Step.PLACE_BEAST: "place the MegaBeast",
    Step.ACTIVATE: "spend an Order, or end its Turn",
    Step.MOVE: "step or stop with {unit}",
    Step.EXTRACT: "decide whether {unit} extracts",
    Step.SEARCH: "decide what {unit} takes",
    Step.EQUIP: "equip {unit} with a Tool, or discard it",
    Step.REACT: "declare the ARO of {unit}",
    Step.SKILL: "declare the second Skill of {unit}",
    Step.AIM: "aim the next die of {unit}",
    Step.POINT: "pick where on its path the Active Miner is attacked by {unit}",
    Step.DODGE: "step or stay with {unit}, which has evaded",
    Step.RESPAWN: "roll or pay for an Access Point",
    Step.PAY: "pick the seat that it pays",
}


def position_text(setup: Setup, viewer: int, observation: Any) -> str:
    """Returns the text of a viewer's observation. Only the order of the decks is ever hidden."""
    writer = _Writer(setup, observation)
    you = [f"You are Seat {viewer}."] if viewer >= 0 else []
    sections = [
        [writer.decision(), *you, *writer.cards_on_offer(), *writer.order()],
        writer.map(),
        [*_KEY, *writer.places()],
        [line for seat in range(setup.seats) for line in writer.seat(seat)],
        writer.beast(),
        writer.decks(),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


class _Writer:
    """Each public method returns one part of the text. Names and the map come from the pack."""

    def __init__(self, setup: Setup, observation: Any) -> None:
        self._view = observation
        self._catalogue = catalogue_of(setup)
        self._board = self._catalogue.boards[setup.seats]
        self._units = {unit.id: unit for unit in observation.units}

    def decision(self) -> str:
        view, task = self._view, self._view.decision
        round = f"Round {view.round} of at most {LAST_ROUND}." if view.round else "Set-up."
        if not view.HasField("decision"):
            return f"{round} The match is over."
        unit = self._name(task.unit) if task.unit in self._units else ""
        wording = _DECISIONS[Step(task.step)].format(unit=unit, number=task.number)
        return f"{round} Seat {task.seat} is to {wording}."

    def cards_on_offer(self) -> list[str]:
        """Returns the text of each card that the decision is about."""
        catalogue, task = self._catalogue, self._view.decision
        if task.step == Step.EQUIP:
            return [f"  {_card(catalogue.tools[task.card])}"]
        if task.step == Step.BUY:
            cards = [catalogue.market[card] for card in self._view.market]
            return [f"  For {card.cost} M Oceanas, {_card(card)}" for card in cards]
        units = self._units.values()
        taken = {each for unit in units for each in (unit.profile, *unit.cards)}
        if task.step == Step.N4:
            return [f"  {_card(card)}" for card in catalogue.pack.n4 if card.front not in taken]
        if task.step == Step.CORPORATION:
            corporations = catalogue.pack.corporations
            return [f"  {_card(card)}" for card in corporations if card.id not in taken]
        return []

    def order(self) -> list[str]:
        if not (self._view.HasField("order") and self._view.HasField("decision")):
            return []
        order = self._view.order
        lines = [f"The Active Miner is {self._name(order.unit)}. Its path: {_cells(order.path)}."]
        if self._view.decision.step == Step.MOVE:
            lines.append(f"  Steps left in this Move: {order.steps_left}")
        lines += [f"  {self._declaration(each)}" for each in order.declarations]
        if order.attack_card:
            card = self._catalogue.attack_cards[order.attack_card]
            lines.append(f"  The MegaBeast reacts with {card.name}, its {card.attack} Attack")
        elif order.beast_reacted:
            lines.append("  The MegaBeast reacts with its Skill")
        return lines

    def map(self) -> list[str]:
        marks = self._marks()
        rows: dict[int, list[int]] = {}
        for cell in sorted(marks):
            rows.setdefault(coordinates(cell)[1], []).append(cell)
        left = min(_column(cells[0]) for cells in rows.values())
        lines = []
        for cells in rows.values():
            first, last = cells[0], cells[-1]
            row = "".join(marks.get(cell, _HOLE).ljust(4) for cell in range(first, last + 1))
            lines.append(f"{cell_name(first):>10}  {' ' * (_column(first) - left)}{row}".rstrip())
        return lines

    def places(self) -> list[str]:
        view = self._view
        lines = [
            f"Access Point {number}, on a roll of {point.first} to {point.last}: "
            f"{_cells(point.cells)}"
            for number, point in enumerate(self._board.access_points)
        ]
        for name, cells in (
            ("Tool Containers", view.containers),
            ("Extraction Points", view.extraction_points),
            ("Difficult Terrain, on and beside", view.difficult),
            ("Impassable Terrain, on and beside", view.impassable),
        ):
            if cells:
                lines.append(f"{name}: {_cells(cells)}")
        for loot in view.loot:
            contents = [_load(loot.load)] if loot.load.teseum or loot.load.bezoar else []
            contents += _names(loot.tools, self._catalogue.tools)
            lines.append(f"Loot on {cell_name(loot.cell)}: {', '.join(contents)}")
        return lines

    def seat(self, seat: int) -> list[str]:
        seen = self._view.seats[seat]
        if not seen.playing:
            return [f"Seat {seat} has left the match."]
        heading = (
            f"Seat {seat}: {seen.neomaterial} Neomaterial, of the {WINNING_SCORE} that end the "
            f"match. Cargo Zone: {_load(seen.cargo)}. Warehouse: {_load(seen.warehouse)}."
        )
        if seen.shopping:
            heading += f" It has {seen.oceanas} M Oceanas to spend."
        units = [unit for unit in self._units.values() if unit.seat == seat]
        return [heading, *(line for unit in units for line in self._unit(unit))]

    def beast(self) -> list[str]:
        if not self._view.HasField("beast"):
            return []
        beast = self._view.beast
        species = self._catalogue.species[beast.species]
        name = f"The MegaBeast, {species.name} ({beast.level}),"
        if not beast.wounds:
            return [f"{name} is dead."]
        health = f"Wounds {beast.wounds}, Rage Level {beast.rage}"
        if not beast.present:
            token = f" Its Exit Token is on {cell_name(beast.cell)}." if beast.cell else ""
            return [f"{name} is off the table: {health}.{token}"]
        threats = [f"{DIRECTIONS[side]} {threat}" for side, threat in enumerate(beast.threats)]
        lines = [
            f"{name} is on {cell_name(beast.cell)}, facing {DIRECTIONS[beast.facing]}: {health}",
            f"  Threat Level by side: {', '.join(threats)}",
            f"  It sees: {', '.join(DIRECTIONS[side] for side in beast.sides_in_view)}",
            f"  Skill: {species.skill.text}",
        ]
        behaviors = self._catalogue.beast_events[beast.species]
        return lines + [f"  Behavior: {_card(behaviors[c])}" for c in beast.events.discards[-1:]]

    def decks(self) -> list[str]:
        view, catalogue = self._view, self._catalogue
        lines = [f"Event in force: {_card(catalogue.events[c])}" for c in view.events_in_force]
        lines.append(f"Cards left to draw: Events {view.events.hidden}, Tools {view.tools.hidden}.")
        hidden: list[tuple[str, Any, Mapping[str, Entry]]] = [
            ("Events", view.secrets.events, catalogue.events),
            ("Tools", view.secrets.tools, catalogue.tools),
            ("MegaBeast Attacks", view.secrets.attacks, catalogue.attack_cards),
        ]
        if view.HasField("beast"):
            behaviors = catalogue.beast_events[view.beast.species]
            hidden.append(("MegaBeast Events", view.secrets.beast_events, behaviors))
        return lines + [
            f"Hidden {deck}, next first: {', '.join(_names(cards, entries))}"
            for deck, cards, entries in hidden
            if cards
        ]

    def _marks(self) -> dict[int, str]:
        """Returns the mark of each cell. A later layer covers the earlier ones."""
        view, board = self._view, self._board
        marks = {cell: _SCENERY[height] for cell, height in board.heights.items()}
        ground = [cell for cell, mark in marks.items() if mark == _SCENERY[0]]
        layers = [
            ("a", [cell for point in board.access_points for cell in point.cells]),
            ("~", [cell for cell in ground if hexagon_of(cell) in view.difficult]),
            ("!", [cell for cell in ground if hexagon_of(cell) in view.impassable]),
            ("C", view.containers),
            ("X", view.extraction_points),
            ("$", [loot.cell for loot in view.loot]),
            ("M", flower(view.beast.cell) if view.beast.present else []),
            *((self._mark(unit), [unit.cell]) for unit in view.units if unit.cell),
        ]
        return marks | {cell: mark for mark, cells in layers for cell in cells}

    def _mark(self, unit: Any) -> str:
        return f"{_LETTERS[self._catalogue.profiles[unit.profile].kind]}{unit.seat}"

    def _name(self, target: int) -> str:
        profile = self._catalogue.profiles[self._units[target].profile] if target < BEAST else None
        return target_name(target, profile.name if profile else "")

    def _declaration(self, declared: Any) -> str:
        words = f"{self._name(declared.unit)} has declared "
        if declared.kind == Verb.USE:
            words += self._catalogue.skills[declared.means].name
        else:
            words += Verb(declared.kind).name.capitalize()
        if declared.kind == Verb.ATTACK:
            words += f" with the {self._catalogue.weapons[declared.means].name}"
        if declared.cell:
            words += f", at {cell_name(declared.cell)}"
        for target in sorted(set(declared.targets)):
            dice = counted(list(declared.targets).count(target), "die", "dice")
            words += f", {dice} at {self._name(target)}"
        return words

    def _unit(self, unit: Any) -> list[str]:
        catalogue, sheet = self._catalogue, unit.sheet
        is_miner = catalogue.profiles[unit.profile].kind not in DEPLOYABLE_KINDS
        place = f"on {cell_name(unit.cell)}" if unit.cell else "off the table"
        facts = [f"facing {DIRECTIONS[unit.facing]}"] if unit.cell and is_miner else []
        facts.append(f"Wounds {unit.wounds} of {sheet.wounds}")
        if is_miner:
            facts.append(f"Orders {unit.orders} of {sheet.orders}")
        scores = [f"Armor {sheet.armor}", *sheet.traits]
        if is_miner:
            scores = [
                f"Move {sheet.first_move}-{sheet.second_move}, Close Combat {sheet.close}",
                f"Ranged {sheet.ranged}, Evade {sheet.evade}, Willpower {sheet.will}",
                *scores,
            ]
        elif sheet.ranged:
            scores.insert(0, f"Ranged {sheet.ranged}")
        bonuses = {
            "ranged Burst": sheet.burst,
            "ranged Damage": sheet.ranged_damage,
            "close Damage": sheet.close_damage,
        }
        scores += [f"{name} {bonus:+}" for name, bonus in bonuses.items() if bonus]
        lines = [
            f"  {self._mark(unit)}, {self._name(unit.id)}, is {place}: "
            + ", ".join(facts + _conditions(unit)),
            f"    {', '.join(scores)}",
        ]
        lines += [f"    Weapon: {self._weapon(catalogue.weapons[each])}" for each in sheet.weapons]
        for skill in (catalogue.skills[each] for each in sheet.skills):
            left = skill.uses - list(unit.used_skills).count(skill.id)
            lines.append(
                f"    Skill{f' (uses left: {left})' if skill.uses else ''}: {_card(skill)}"
            )
        lines += [f"    Card: {_card(catalogue.cards[card])}" for card in unit.cards]
        for slot, tool in enumerate(unit.tools):
            label = f"Slot {slot}{' (Secured)' if slot < sheet.secured else ''}"
            lines.append(f"    {label}: {_card(catalogue.tools[tool]) if tool else 'empty'}")
        return lines

    def _weapon(self, weapon: Weapon) -> str:
        facts = [weapon.name, f"Burst {weapon.burst}"]
        if weapon.damage:
            facts.append(f"Damage {weapon.damage} {weapon.ammunition}")
        bands = [f"up to {cells} cells" for cells in self._catalogue.pack.ranges] + ["beyond"]
        facts += [f"{each:+} {band}" for each, band in zip(weapon.ranges, bands, strict=False)]
        if weapon.kind != "ranged":
            reach = f"within {counted(weapon.reach, 'Hexagon')}"
            facts.append("in contact" if weapon.kind == "close" else reach)
        if weapon.state:
            facts.append(f"inflicts {weapon.state.capitalize()}")
        return ", ".join([*facts, *weapon.traits])


def _conditions(unit: Any) -> list[str]:
    """Returns the unit's States, what it carries, and what it has used up in this round."""
    conditions = {
        "Blocked": unit.blocked,
        "Corrosive": unit.corrosive == 1,
        "Corrosive (wounded at the end of its Turn)": unit.corrosive > 1,
        "Frozen": unit.frozen,
        "Slowed": unit.slowed,
        f"carries {_load(unit.carried)}": unit.carried.teseum or unit.carried.bezoar,
        "has extracted in this round": unit.has_extracted,
        f"has searched {listed([cell_name(cell) for cell in unit.searched])}": unit.searched,
    }
    return [words for words, holds in conditions.items() if holds]


def _column(cell: int) -> int:
    """Returns where a cell is drawn: each is 4 characters wide, and each row shifts by half."""
    q, r = coordinates(cell)
    return 4 * q + 2 * r


def _cells(cells: Iterable[int]) -> str:
    return ", ".join(map(cell_name, cells))


def _names(ids: Iterable[str], entries: Mapping[str, Entry]) -> list[str]:
    return [entries[each].name for each in ids]


def _card(card: Any) -> str:
    return f"{card.name}. {card.text}"


def _load(load: Any) -> str:
    return load_name(Load(load.teseum, load.bezoar))
