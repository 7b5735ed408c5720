"""Pairs single and double elimination, from a plan of the bracket that is fixed at the start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from botfray_arena.formats.config import Format, Stage
from botfray_arena.formats.ties import Field, Tie


class Section(StrEnum):
    """A part of a bracket. Its letter begins the keys of its ties."""

    WINNERS = "W"
    LOSERS = "L"
    THIRD_PLACE = "T"
    FINAL = "F"


@dataclass(frozen=True)
class Feed:
    """A source of an entrant: the winner or the loser of an earlier node."""

    key: str
    is_loser: bool = False


@dataclass(frozen=True)
class Node:
    """A place for one tie in a bracket."""

    section: Section
    column: int  # its round within the section
    row: int
    round: int  # when it can be played, counted over the whole bracket
    sources: tuple[int | Feed, ...]  # an int is a seed
    entrants: tuple[int | None, ...] = ()  # None while the source is undecided
    tie: Tie | None = None

    @property
    def key(self) -> str:
        return f"{self.section}{self.column}.{self.row}"


# The key of the second grand final, which is played if the unbeaten entrant loses the first.
RESET = "F2.1"


def seeding_order(size: int) -> list[int]:
    """Returns the seeds from top to bottom of a bracket, placed so that the best meet last.

    `size` is a power of two.
    """
    order = [1]
    while len(order) < size:
        order = [seed for top in order for seed in (top, 2 * len(order) + 1 - top)]
    return order


class _Planner:
    """Collects a bracket's nodes. A bye gets no node: its entrant goes straight to the next."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []

    def column(
        self, section: Section, column: int, round: int, sources: Sequence[int | Feed | None]
    ) -> tuple[list[int | Feed | None], list[int | Feed | None]]:
        """Pairs neighbouring sources, and returns the sources of the winners and of the losers."""
        winners: list[int | Feed | None] = []
        losers: list[int | Feed | None] = []
        for row, (upper, lower) in enumerate(zip(sources[::2], sources[1::2], strict=True), 1):
            if upper is None or lower is None:
                winners.append(upper or lower)
                losers.append(None)
            else:
                self.nodes.append(node := Node(section, column, row, round, (upper, lower)))
                winners.append(Feed(node.key))
                losers.append(Feed(node.key, is_loser=True))
        return winners, losers


@lru_cache(maxsize=64)
def plan(stage: Stage, entrants: int) -> tuple[Node, ...]:
    """Returns the empty bracket for this many entrants, with each node after those that feed it."""
    if entrants < 2:
        return ()
    planner, depth = _Planner(), (entrants - 1).bit_length()
    alive: list[int | Feed | None]
    alive = [seed if seed <= entrants else None for seed in seeding_order(1 << depth)]
    dropped = []
    for column in range(1, depth + 1):
        alive, losers = planner.column(Section.WINNERS, column, column, alive)
        dropped.append(losers)
    if stage.third_place and depth > 1:
        planner.column(Section.THIRD_PLACE, 1, depth, dropped[-2])
    if stage.format == Format.DOUBLE_ELIMINATION:
        lower, column = dropped[0], 0
        for wave, losers in enumerate(dropped[1:]):
            lower, _ = planner.column(Section.LOSERS, column + 1, column + 2, lower)
            # Losers change halves as they drop, which delays rematches.
            half = len(losers) // 2
            crossed = losers[half:] + losers[:half] if wave % 2 else losers[::-1]
            pairs = [source for pair in zip(crossed, lower, strict=True) for source in pair]
            column += 2
            lower, _ = planner.column(Section.LOSERS, column, column + 1, pairs)
        winner, loser = planner.column(Section.FINAL, 1, column + 2, alive + lower)
        planner.column(Section.FINAL, 2, column + 3, winner + loser)
    return tuple(planner.nodes)


def fill(stage: Stage, field: Field, ties: Sequence[Tie]) -> list[Node]:
    """Returns the bracket with the entrants and ties that are known so far.

    The reset final is left out once it cannot be needed.
    """
    by_key = {tie.key: tie for tie in ties}

    def entrant(source: int | Feed) -> int | None:
        if isinstance(source, int):
            return field[source - 1]
        tie = by_key.get(source.key)
        return tie.order[source.is_loser] if tie and tie.result else None

    nodes = [
        replace(node, entrants=tuple(map(entrant, node.sources)), tie=by_key.get(node.key))
        for node in plan(stage, len(field))
    ]
    if nodes and nodes[-1].key == RESET:
        unbeaten, winner = nodes[-2].entrants[0], nodes[-1].entrants[0]
        if winner is not None and winner == unbeaten:
            nodes.pop()
    return nodes


def due_ties(stage: Stage, field: Field, ties: Sequence[Tie]) -> list[Tie]:
    """Returns the new ties whose entrants are both known, even if their round is not complete."""
    due = []
    for node in fill(stage, field, ties):
        known = tuple(entrant for entrant in node.entrants if entrant is not None)
        if node.tie is None and len(known) == 2:
            due.append(Tie(node.key, node.round, known, through=1))
    return due


def built_on(stage: Stage, entrants: int, key: str) -> set[str]:
    """Returns the keys of the nodes whose entrants depend on the result of node `key`."""
    keys = {key}
    for node in plan(stage, entrants):
        if any(isinstance(source, Feed) and source.key in keys for source in node.sources):
            keys.add(node.key)
    return keys - {key}


def exits(stage: Stage, field: Field, ties: Sequence[Tie]) -> dict[int, tuple[int, ...]]:
    """Maps each entrant with nothing left to play to a sort key, lower for one that got further."""
    last = {entrant: node for node in fill(stage, field, ties) for entrant in node.entrants}
    return {
        entrant: (-node.round, node.section == Section.THIRD_PLACE, node.tie.order.index(entrant))
        for entrant, node in last.items()
        if entrant is not None and node.tie and node.tie.result
    }
