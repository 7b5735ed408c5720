"""Pairs a Swiss round, as the cheapest perfect matching that forces no rematch in a later round.

To look ahead is to search for disjoint perfect matchings among the pairs that have yet to meet.
That is NP-complete, so `_Lookahead` is a local search with a limit on its work. It can miss a plan,
but one that it finds is always valid. It is seeded, so the same results give the same pairings.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import combinations
from random import Random

import rustworkx

from botfray_arena.formats.ties import Field, Tie, last_round

# The parts of a cost are digits in this base, so no sum of lesser parts outweighs a greater one.
_BASE = 1 << 24
# Limits on the work of looking ahead in one round, since pairing runs in the tick.
_PLANNING_STEPS = 400_000
_RANKING_WORK = 100_000  # pairs handed to the matching algorithm

# One search may take this many steps for each tie that it has to place, in each of its tries.
_STEPS_A_TIE = 150
_TRIES = 4

Pair = tuple[int, int]  # the lower number first
Weights = dict[Pair, int]


def usual_rounds(entrants: int) -> int:
    """Returns enough rounds to leave at most one entrant who has won every tie."""
    return max(1, (entrants - 1).bit_length())


@dataclass(frozen=True)
class Unplayed:
    """The pairs and byes that later rounds may still use.

    Entrants are numbered from 0, and the bye counts as an entrant numbered after them.
    """

    pairs: tuple[Pair, ...]  # the entrants that have yet to meet
    byes: tuple[int, ...]  # how many each entrant has had

    @property
    def size(self) -> int:
        """The number of entrants, with the bye as one more in an odd field."""
        return len(self.byes) + len(self.byes) % 2

    def bye_pairs(self, later: int = 0) -> list[Pair]:
        """Returns the byes that are due now, or with `later` 1, those that are due after them."""
        bye, most = len(self.byes), min(self.byes) + later
        return [(entrant, bye) for entrant, had in enumerate(self.byes) if bye % 2 and had <= most]

    def after(self, paired: Collection[Pair]) -> "Unplayed":
        """Returns what is left once a round with these pairs has been played."""
        played, bye = set(paired), len(self.byes)
        return Unplayed(
            tuple(pair for pair in self.pairs if pair not in played),
            tuple(had + ((entrant, bye) in played) for entrant, had in enumerate(self.byes)),
        )

    def choices(self, rounds: int) -> tuple[list[Pair], list[Pair]]:
        """Returns the pairs for that many rounds, and further byes if the due ones run out."""
        due = self.bye_pairs()
        return [*self.pairs, *due], self.bye_pairs(later=1) if len(due) < rounds else []

    def fewest_choices(self, rounds: int) -> int:
        """Returns the least number of opponents that anyone has, which bounds the rounds."""
        usual, further = self.choices(rounds)
        counts = Counter(entrant for pair in usual + further for entrant in pair)
        return min(counts[entrant] for entrant in range(self.size))


class _History:
    """What the earlier rounds mean for the next pairing: points, byes, meetings and seats."""

    def __init__(self, field: Field, ties: Sequence[Tie]) -> None:
        self.half_points: Counter[int] = Counter()
        self.byes = Counter(tie.entrants[0] for tie in ties if tie.is_bye)
        self.meetings = Counter(frozenset(tie.entrants) for tie in ties)
        self.firsts: Counter[int] = Counter()  # starts in the first seat, minus those in the second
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
        """Returns the cost of pairing two entrants, with its weightiest part first.

        The parts are earlier meetings, a third excess start in one seat, the gap in points, any
        lesser imbalance of seats, and the distance from the ideal opponent by seed.
        """
        gap = self.half_points[upper] - self.half_points[lower]
        want_same_seat = self.firsts[upper] * self.firsts[lower] > 0
        clash = min(abs(self.firsts[upper]), abs(self.firsts[lower])) if want_same_seat else 0
        # Among equals the top half meets the bottom half. Between groups, neighbours meet.
        ideal = 1 if gap else self.level[self.half_points[upper]] // 2
        drift = (self.place[lower] - self.place[upper] - ideal) ** 2
        return (self.meetings[frozenset((upper, lower))], clash // 2, gap**2, clash, drift)

    def bye_cost(self, entrant: int) -> tuple[int, ...]:
        """Returns the cost of a bye, in the parts of `pair_cost`.

        It is least for the last placed.
        """
        gap = self.half_points[entrant] - self.half_points[self.table[-1]] + 2
        return (0, 0, gap**2, 0, (len(self.table) - self.place[entrant]) * len(self.table))

    def seats(self, upper: int, lower: int, board: int) -> tuple[int, int]:
        """Returns the pair with the entrant who is more owed the first seat in front."""
        seat_history = [
            (self.firsts[each], -self.last_seat.get(each, 0)) for each in (upper, lower)
        ]
        upper_first = (
            board % 2 == 1
            if seat_history[0] == seat_history[1]
            else seat_history[0] < seat_history[1]
        )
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
    pairs = _best_pairing_with_lookahead(weights, unplayed, rounds - number + 1)
    return [
        Tie(
            f"{number}.{board}",
            number,
            (table[upper],) if lower == bye else history.seats(table[upper], table[lower], board),
        )
        for board, (upper, lower) in enumerate(sorted(pairs, key=lambda p: (p[1] == bye, p)), 1)
    ]


def _best_pairing_with_lookahead(weights: Weights, unplayed: Unplayed, rounds: int) -> list[Pair]:
    """Returns the best pairing that keeps as many rounds as possible free of rematches.

    `rounds` counts those that are left, this one included.
    """
    best = _best_pairing(weights, unplayed.size)
    choices = unplayed.fewest_choices(1)
    # By Dirac's theorem, a round can be paired as long as everyone may meet half of the field.
    if choices - (rounds - 1) >= unplayed.size // 2:
        return best
    allowed = {pair: weights[pair] for pair in unplayed.choices(1)[0]}
    lookahead = _Lookahead(_PLANNING_STEPS)
    for ahead in range(min(rounds, unplayed.fewest_choices(rounds)), 1, -1):
        if lookahead.steps_left <= 0 or not allowed.keys() >= set(best):
            break
        if lookahead.can_pair(unplayed.after(best), ahead - 1):
            break
        if plan := lookahead.plan(unplayed, ahead):
            for pairs in _runners_up(allowed, best):
                if lookahead.can_pair(unplayed.after(pairs), ahead - 1):
                    return pairs
                if lookahead.steps_left <= 0:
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
    """Yields the next best pairings in order, by Murty's method, until its work limit is hit."""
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
    """Packs the parts of a cost into one number, which is greater for a cheaper pair."""
    total = 0
    for digit in cost:
        total = total * _BASE + digit
    return int(_BASE ** len(cost)) - total


class _Lookahead:
    """Searches for ways to pair later rounds with no rematch, taking at most `steps` in all."""

    def __init__(self, steps: int) -> None:
        self.steps_left = steps
        self._steps_a_search = steps // 3  # so that one dead end leaves time to find another way

    def can_pair(self, unplayed: Unplayed, rounds: int) -> bool:
        return self.plan(unplayed, rounds) is not None

    def plan(self, unplayed: Unplayed, rounds: int) -> list[list[Pair]] | None:
        """Returns the pairs of each round, the rounds in no order, or None if it finds none."""
        usual, further = unplayed.choices(rounds)
        self.steps_left -= len(usual)
        if _is_hopeless(unplayed.size, usual + further, rounds):
            return None
        rng, stop_at = Random(0), max(0, self.steps_left - self._steps_a_search)
        for _ in range(_TRIES):
            partial = _PartialPlan(unplayed, rounds, rng)
            most = min(self.steps_left - stop_at, _STEPS_A_TIE * rounds * unplayed.size // 2)
            while partial.gaps and partial.steps < most:
                partial.improve()
            self.steps_left -= partial.steps
            if not partial.gaps:
                return partial.rounds()
            if self.steps_left <= stop_at:
                break
        return None


def _is_hopeless(size: int, pairs: list[Pair], rounds: int) -> bool:
    """Detects the common cases that have no plan, on which a search would use up all its steps."""
    graph: rustworkx.PyGraph[int, None] = rustworkx.PyGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from_no_data(pairs)
    # If an odd number of entrants can only meet each other, one of them is left over.
    if any(len(part) % 2 for part in rustworkx.connected_components(graph)):
        return True
    # A pair can go unplayed only if both have an opponent to spare.
    surplus = [graph.degree(entrant) - rounds for entrant in range(size)]
    optional = Counter(
        entrant for pair in pairs if surplus[pair[0]] and surplus[pair[1]] for entrant in pair
    )
    return not all(0 <= surplus[entrant] <= optional[entrant] for entrant in range(size))


class _PartialPlan:
    """Rounds that are partly paired. A pair is identified by its index in `_pairs`."""

    def __init__(self, unplayed: Unplayed, rounds: int, rng: Random) -> None:
        usual, further = unplayed.choices(rounds)
        self._pairs, self._rng = usual + further, rng
        # Further byes are rationed, so that a full plan has all those that are due first.
        self._first_further = len(usual)
        self._further_left = rounds - len(unplayed.bye_pairs())
        self._placed: list[list[int | None]] = [[None] * unplayed.size for _ in range(rounds)]
        # Each entrant's pairs that no round has, with the opponent in each.
        self._spare: list[dict[int, int]] = [{} for _ in range(unplayed.size)]
        for pair in rng.sample(range(len(self._pairs)), len(self._pairs)):
            one, other = self._pairs[pair]
            self._spare[one][pair], self._spare[other][pair] = other, one
        # Each (round, entrant) with no opponent. Some may have been filled since.
        self.gaps = [
            (number, entrant) for number in range(rounds) for entrant in range(unplayed.size)
        ]
        self.steps = len(self._pairs)

    def rounds(self) -> list[list[Pair]]:
        return [
            sorted({self._pairs[pair] for pair in placed if pair is not None})
            for placed in self._placed
        ]

    def improve(self) -> None:
        """Fills one gap, or else moves it to another entrant or another round."""
        self.steps += 1
        number, entrant = self.gaps.pop()
        placed = self._placed[number]
        if placed[entrant] is not None:
            return
        spare = self._spare[entrant]
        for pair, rival in spare.items():
            if placed[rival] is None and self._is_allowed(pair):
                self._place(pair, number)
                return
        self._add_gap(number, entrant)
        if self._rng.random() < 0.3:
            self._exchange(entrant, number, self._rng.randrange(len(self._placed)))
            return
        pair, rival = self._rng.choice(list(spare.items()))
        if (taken := placed[rival]) is not None and (
            self._is_allowed(pair) or taken >= self._first_further
        ):
            self._remove(taken, number)
            self._place(pair, number)
            self._add_gap(number, sum(self._pairs[taken]) - rival)

    def _is_allowed(self, pair: int) -> bool:
        return pair < self._first_further or self._further_left > 0

    def _add_gap(self, number: int, entrant: int) -> None:
        """Adds a gap at a random place in the list, so that no one gap is worked on for ever."""
        gaps = self.gaps
        gaps.append((number, entrant))
        place = self._rng.randrange(len(gaps))
        gaps[place], gaps[-1] = gaps[-1], gaps[place]

    def _place(self, pair: int, number: int) -> None:
        self._further_left -= pair >= self._first_further
        for entrant in self._pairs[pair]:
            self._placed[number][entrant] = pair
            del self._spare[entrant][pair]

    def _remove(self, pair: int, number: int) -> None:
        self._further_left += pair >= self._first_further
        one, other = self._pairs[pair]
        self._placed[number][one] = self._placed[number][other] = None
        self._spare[one][pair], self._spare[other][pair] = other, one

    def _exchange(self, entrant: int, number: int, other: int) -> None:
        """Swaps two rounds along the chain of pairs that starts at a gap: a Kempe chain."""
        if self._placed[other][entrant] is None:
            return
        self._add_gap(other, entrant)
        while True:
            self.steps += 1
            here, there = self._placed[number], self._placed[other]
            pair = there[entrant]
            here[entrant], there[entrant] = pair, here[entrant]
            if pair is None:
                self._add_gap(number, entrant)
                return
            entrant, number, other = sum(self._pairs[pair]) - entrant, other, number
