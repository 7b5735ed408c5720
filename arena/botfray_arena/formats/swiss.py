"""Swiss pairing, as a perfect matching of least cost."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import rustworkx

from botfray_arena.formats.ties import Field, Tie, last_round

# Costs are digits in this base, so no sum of lesser ones outweighs a greater.
_BASE = 1 << 24


def usual_rounds(entrants: int) -> int:
    """Enough to leave at most one entrant who has won every tie."""
    return max(1, (entrants - 1).bit_length())


class _History:
    def __init__(self, field: Field, ties: Sequence[Tie]) -> None:
        self.half_points: Counter[int] = Counter()
        self.byes = Counter(tie.entrants[0] for tie in ties if tie.is_bye)
        self.meetings = Counter(frozenset(tie.entrants) for tie in ties)
        self.firsts: Counter[int] = Counter()  # ties begun in the first seat, less the second
        self.last_seat: dict[int, int] = {}
        for tie in sorted(ties, key=lambda tie: tie.round):
            for seat, entrant in enumerate(tie.entrants):
                self.half_points[entrant] += round(2 * tie.points(entrant))
                if not tie.is_bye:
                    self.firsts[entrant] += 1 - 2 * seat
                    self.last_seat[entrant] = seat
        self.table = sorted(field, key=lambda entrant: -self.half_points[entrant])
        self.place = {entrant: place for place, entrant in enumerate(self.table)}
        self.level = Counter(self.half_points[entrant] for entrant in field)

    def pair_cost(self, upper: int, lower: int) -> tuple[int, ...]:
        """A rematch, a third excess turn in one seat, a gap in points, seats, then seeding."""
        gap = self.half_points[upper] - self.half_points[lower]
        same_wish = self.firsts[upper] * self.firsts[lower] > 0
        clash = min(abs(self.firsts[upper]), abs(self.firsts[lower])) if same_wish else 0
        # Among equals the top half meets the bottom half. Between groups, neighbours meet.
        ideal = 1 if gap else self.level[self.half_points[upper]] // 2
        drift = (self.place[lower] - self.place[upper] - ideal) ** 2
        return (self.meetings[frozenset((upper, lower))], clash // 2, gap**2, clash, drift)

    def bye_cost(self, entrant: int) -> tuple[int, ...]:
        gap = self.half_points[entrant] - self.half_points[self.table[-1]] + 2
        return (0, 0, gap**2, 0, (len(self.table) - self.place[entrant]) * len(self.table))

    def seats(self, upper: int, lower: int, board: int) -> tuple[int, int]:
        claims = [(self.firsts[each], -self.last_seat.get(each, 0)) for each in (upper, lower)]
        upper_first = board % 2 == 1 if claims[0] == claims[1] else claims[0] < claims[1]
        return (upper, lower) if upper_first else (lower, upper)


def pair_round(field: Field, ties: Sequence[Tie]) -> list[Tie]:
    """The next round, for the entrants who are still there."""
    history = _History(field, ties)
    table, bye = history.table, len(field)
    costs = {
        (upper, lower): history.pair_cost(table[upper], table[lower])
        for upper, lower in combinations(range(len(table)), 2)
    }
    if len(table) % 2:
        fewest = min(history.byes[entrant] for entrant in table)
        for place, entrant in enumerate(table):
            if history.byes[entrant] == fewest:
                costs[place, bye] = history.bye_cost(entrant)
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(bye + 1))
    graph.add_edges_from([(*pair, _weight(cost)) for pair, cost in costs.items()])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    pairs = sorted((sorted(pair) for pair in matching), key=lambda pair: (pair[1] == bye, pair))
    number = last_round(ties) + 1
    return [
        Tie(
            f"{number}.{board}",
            number,
            (table[upper],) if lower == bye else history.seats(table[upper], table[lower], board),
        )
        for board, (upper, lower) in enumerate(pairs, 1)
    ]


def _weight(cost: tuple[int, ...]) -> int:
    total = 0
    for digit in cost:
        total = total * _BASE + digit
    return int(_BASE ** len(cost)) - total
