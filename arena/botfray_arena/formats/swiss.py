"""Swiss pairing, as the perfect matching of least cost that forces no rematch in a later round."""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import combinations

import rustworkx

from botfray_arena.formats.lookahead import Pair, Planner, Unplayed
from botfray_arena.formats.ties import Field, Tie, last_round

# Costs are digits in this base, so no sum of lesser ones outweighs a greater.
_BASE = 1 << 24
# Limits on the work of looking ahead in one round, since pairing runs in the tick.
_PLANNING_STEPS = 400_000
_RANKING_WORK = 100_000  # pairs handed to the matching algorithm

Weights = dict[Pair, int]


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


def pair_round(field: Field, ties: Sequence[Tie], rounds: int) -> list[Tie]:
    """Returns the next of `rounds` rounds, for the entrants who are still there."""
    history, number = _History(field, ties), last_round(ties) + 1
    table, bye = history.table, len(field)
    costs = {
        (upper, lower): history.pair_cost(table[upper], table[lower])
        for upper, lower in combinations(range(len(table)), 2)
    }
    # Once everyone has met everyone, it is a third meeting that is avoided, and so on.
    fewest = min(meetings for meetings, *_ in costs.values())
    unplayed = Unplayed(
        tuple(pair for pair, cost in costs.items() if cost[0] == fewest),
        tuple(history.byes[entrant] for entrant in table),
    )
    costs |= {pair: history.bye_cost(table[pair[0]]) for pair in unplayed.bye_pairs()}
    weights = {pair: _weight(cost) for pair, cost in costs.items()}
    pairs = _best_with_a_future(weights, unplayed, rounds - number + 1)
    return [
        Tie(
            f"{number}.{board}",
            number,
            (table[upper],) if lower == bye else history.seats(table[upper], table[lower], board),
        )
        for board, (upper, lower) in enumerate(sorted(pairs, key=lambda p: (p[1] == bye, p)), 1)
    ]


def _best_with_a_future(weights: Weights, unplayed: Unplayed, rounds: int) -> list[Pair]:
    """Returns the best pairing that keeps most of `rounds`, its own included, free of rematches."""
    best = _best_pairing(weights, unplayed.size)
    choices = unplayed.fewest_choices(1)
    # By Dirac's theorem, a round can be paired as long as everyone may meet half of the field.
    if choices - (rounds - 1) >= unplayed.size // 2:
        return best
    allowed = {pair: weights[pair] for pair in unplayed.choices(1)[0]}
    planner = Planner(_PLANNING_STEPS)
    for ahead in range(min(rounds, unplayed.fewest_choices(rounds)), 1, -1):
        if planner.steps_left <= 0 or not allowed.keys() >= set(best):
            break
        if planner.can_pair(unplayed.after(best), ahead - 1):
            break
        if plan := planner.plan(unplayed, ahead):
            for pairs in _runners_up(allowed, best):
                if planner.can_pair(unplayed.after(pairs), ahead - 1):
                    return pairs
                if planner.steps_left <= 0:
                    break
            ready = [pairs for pairs in plan if allowed.keys() >= set(pairs)]
            return max(ready, key=lambda pairs: sum(weights[pair] for pair in pairs))
    return best


def _best_pairing(weights: Weights, size: int) -> list[Pair]:
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from([(*pair, weight) for pair, weight in weights.items()])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(pair), max(pair)) for pair in matching)


def _runners_up(weights: Weights, best: list[Pair]) -> Iterator[list[Pair]]:
    """Yields the pairings after the best, in order, by Murty's method, for a bounded time."""
    size, work = 2 * len(best), 0
    queue: list[tuple[int, int, list[Pair], Weights]] = []
    pairs = best
    while True:
        # Any other pairing keeps the first few of these pairs, and lacks the next.
        for pair in pairs[:-1]:
            if (work := work + len(weights) + size) > _RANKING_WORK:
                return
            rest = {other: weight for other, weight in weights.items() if other != pair}
            if len(found := _best_pairing(rest, size)) == len(best):
                heappush(queue, (-sum(rest[each] for each in found), work, found, rest))
            weights = {
                other: weight
                for other, weight in weights.items()
                if other == pair or not (other[0] in pair or other[1] in pair)
            }
        if not queue:
            return
        _, _, pairs, weights = heappop(queue)
        yield pairs


def _weight(cost: tuple[int, ...]) -> int:
    total = 0
    for digit in cost:
        total = total * _BASE + digit
    return int(_BASE ** len(cost)) - total
