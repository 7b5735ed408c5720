"""Lays out TAG Raid's observations and actions as arrays, for the learning environments."""

from collections.abc import Iterable
from itertools import product
from typing import get_args

from botfray.games.tag_raid.actions import Verb, pack
from botfray.games.tag_raid.data.beasts import LEVELS
from botfray.games.tag_raid.data.cards import BearerTrait
from botfray.games.tag_raid.data.catalogue import Catalogue, catalogue_of
from botfray.games.tag_raid.data.vocabulary import Condition
from botfray.games.tag_raid.grid.board import Board
from botfray.games.tag_raid.grid.cells import NOWHERE
from botfray.games.tag_raid.position.units import EMPTY_SLOT, EXTRACTION_POINT, IDS_FOR_A_SEAT
from botfray.games.tag_raid.views.plain import plain_view
from botfray.learning.layout import Layout, Row, Shape, Slots, Tally
from botfray.rules.setup import Setup

# Lists with no bound in the rules are cut off here.
_LOOT, _PATH, _DECLARATIONS, _FINDS, _TASKS = 8, 24, 12, 2, 6
_SIDES = range(6)
_SLOTS = range(16)


def layout(setup: Setup) -> Layout:
    catalogue = catalogue_of(setup)
    board = catalogue.boards[setup.seats]
    return Layout(
        _shapes(catalogue, board, setup.seats),
        _every_action(catalogue, board, setup.seats),
        plain=lambda state, _: plain_view(state.raid),
    )


def _shapes(catalogue: Catalogue, board: Board, seats: int) -> dict[str, Shape]:
    tools, units = Tally(list(catalogue.tools)), seats * IDS_FOR_A_SEAT
    skills, events = Tally(list(catalogue.skills)), Tally(list(catalogue.events))
    attacks, hexagons = Tally(list(catalogue.attack_cards)), Tally(sorted(board.terrain))
    cells = Tally(sorted(board.heights))
    return {
        "decision.seat": Tally(range(seats)),
        "decision.unit": Tally(range(units)),
        "decision.card": tools,
        "seats": Slots((seats,)),
        "units": Slots((seats, IDS_FOR_A_SEAT), lambda unit: unit.id),
        "units.profile": Tally(list(catalogue.profiles)),
        "units.cell": cells,
        "units.facing": Tally(_SIDES),
        "units.sheet.weapons": Tally(list(catalogue.weapons)),
        "units.sheet.skills": skills,
        "units.sheet.traits": Tally(get_args(BearerTrait)),
        "units.sheet.immune": Tally(get_args(Condition)),
        "units.cards": Tally(list(catalogue.cards)),
        "units.tools": Tally([EMPTY_SLOT, *catalogue.tools]),
        "units.used_skills": skills,
        "units.searched": Tally(board.containers),
        "order.unit": Tally(range(units)),
        "order.path": Row(_PATH),
        "order.finds": Slots((_FINDS,)),
        "order.finds.tool": tools,
        "order.declarations": Slots((_DECLARATIONS,)),
        "order.declarations.means": Tally([*catalogue.weapons, *catalogue.skills]),
        "order.declarations.targets": Tally(range(EXTRACTION_POINT + 1)),
        "order.attack_card": attacks,
        "beast.species": Tally(list(catalogue.species)),
        "beast.level": Tally(LEVELS),
        "beast.cell": Tally(board.holes),
        "beast.facing": Tally(_SIDES),
        "beast.threats": Row(len(_SIDES)),
        "beast.sides_in_view": Tally(_SIDES),
        "beast.events.discards": Tally(
            [card for deck in catalogue.beast_events.values() for card in deck], marks_last=True
        ),
        "beast.attacks.discards": attacks,
        "extraction_points": cells,
        "loot": Slots((_LOOT,)),
        "loot.tools": tools,
        "difficult": hexagons,
        "impassable": hexagons,
        "events.discards": events,
        "events_in_force": events,
        "tools.discards": tools,
        "market": Tally(list(catalogue.market)),
        "agenda": Slots((_TASKS,)),
        **dict.fromkeys(("units.id", "units.seat", "containers", "agenda.card", "secrets")),
    }


def _every_action(catalogue: Catalogue, board: Board, seats: int) -> list[int]:
    cards, cells, nowhere = catalogue.pack, [NOWHERE, *board.heights], [NOWHERE]
    # By verb: its numbers and its cells.
    parts: dict[Verb, tuple[Iterable[int], Iterable[int]]] = dict.fromkeys(Verb, ([0], nowhere))
    parts |= dict.fromkeys((Verb.STEP, Verb.STOP), (_SIDES, nowhere))
    parts |= dict.fromkeys(
        (Verb.PLACE_EXTRACTION, Verb.EXTRACT, Verb.LOOT, Verb.POINT), ([0], cells)
    )
    parts |= {
        Verb.CORPORATION: (range(len(cards.corporations)), nowhere),
        Verb.N4: (range(len(cards.n4)), nowhere),
        Verb.COMPANION: (range(len(cards.crew.companions)), nowhere),
        Verb.BUY: (range(len(cards.market)), nowhere),
        Verb.PLACE: (_SIDES, cells),
        Verb.PLACE_BEAST: (_SIDES, board.holes),
        Verb.ACTIVATE: (range(seats * IDS_FOR_A_SEAT), nowhere),
        Verb.SEARCH: ([0], board.containers),
        Verb.EQUIP: (_SLOTS, nowhere),
        Verb.ATTACK: (range(len(cards.weapons)), cells),
        Verb.USE: (range(len(cards.skills)), cells),
        Verb.AIM: (range(EXTRACTION_POINT + 1), nowhere),
        Verb.ACCESS: (range(len(board.access_points)), nowhere),
        Verb.PAY: (range(seats), nowhere),
    }
    return [pack(verb, *each) for verb, both in parts.items() for each in product(*both)]
