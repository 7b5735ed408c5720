"""The position as text."""

from typing import Final

from botfray.games.tag_raid.data.beasts import LEVELS
from botfray.games.tag_raid.grid.cells import DIRECTIONS, cell_name, coordinates, flower, hexagon_of
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit
from botfray.games.tag_raid.views.names import haul_name, listed, target_name

_SCENERY: Final = ".o#"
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
_LEGEND: Final = (
    ". ground  o low  # tall  a access  C container  X extraction  $ loot  M MegaBeast"
    "  ~ difficult  ! impassable"
)


def text_board(raid: Raid) -> str:
    title = f"Round {raid.round}" if raid.round else "Set-up"
    events = [raid.catalogue.events[event].name for event in raid.events_in_force]
    lines = [f"{title}: {listed(events)}" if events else title, *_map_rows(raid), _LEGEND]
    for seat in range(len(raid.cargo)):
        cargo, warehouse = haul_name(raid.cargo[seat]), haul_name(raid.warehouse[seat])
        lines.append(f"Seat {seat} has {cargo} in cargo, and {warehouse} in store.")
        lines += [f"  {_unit_line(unit)}" for unit in raid.units if unit.seat == seat]
    beast = raid.present_beast
    if beast is not None:
        lines.append(
            f"M  {beast.species.name} ({LEVELS[beast.age]}): {beast.wounds} Wounds, "
            f"Rage {beast.rage}, facing {DIRECTIONS[beast.facing]}"
        )
    return "\n".join(lines)


def _map_rows(raid: Raid) -> list[str]:
    board = raid.board
    marks = {cell: _SCENERY[height] for cell, height in board.heights.items()}
    ground = [cell for cell, mark in marks.items() if mark == "."]
    layers = [
        ("a", [cell for point in board.access_points for cell in point.cells]),
        ("~", [cell for cell in ground if hexagon_of(cell) in raid.difficult]),
        ("!", [cell for cell in ground if hexagon_of(cell) in raid.impassable]),
        ("C", list(board.containers)),
        ("X", list(raid.extraction_points)),
        ("$", [loot.cell for loot in raid.loot]),
        ("M", [] if raid.present_beast is None else flower(raid.present_beast.hole)),
        *[(_mark(unit), [unit.cell]) for unit in raid.units],
    ]
    for mark, cells in layers:
        for cell in cells:
            marks[cell] = mark
    rows: dict[int, dict[int, str]] = {}
    for cell in sorted(marks):
        q, r = coordinates(cell)
        rows.setdefault(r, {})[2 * (2 * q + r)] = marks[cell]
    left = min([min(row) for row in rows.values()])
    lines: list[str] = []
    for row in rows.values():
        line = ""
        for column, mark in row.items():
            line = line.ljust(column - left) + mark
        lines.append(line)
    return lines


def _mark(unit: Unit) -> str:
    return f"{_LETTERS[unit.kind]}{unit.seat}"


def _unit_line(unit: Unit) -> str:
    states = [
        ("Blocked", unit.blocked),
        ("Corrosive", unit.corrosive > 0),
        ("Frozen", unit.frozen),
        ("Slowed", unit.slowed),
    ]
    facts = [f"facing {DIRECTIONS[unit.facing]}", f"Wounds {unit.wounds}", f"Orders {unit.orders}"]
    facts += [name for name, holds in states if holds] + [tool for tool in unit.tools if tool]
    name = target_name(unit.id, unit.profile.name)
    return f"{_mark(unit)} {name} on {cell_name(unit.cell)}: {', '.join(facts)}"
