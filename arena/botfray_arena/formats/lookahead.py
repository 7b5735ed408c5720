"""Finds out whether some more rounds of a Swiss can all be paired with no rematch.

That is a search for disjoint perfect matchings among the pairs that have yet to meet. It is
NP-complete, so this is a local search with a limit on its work. A plan that it finds is always
right. It is seeded, so the same results always give the same pairings.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from random import Random

import rustworkx

Pair = tuple[int, int]  # the lower number first

# One search may take this many steps for each tie that it has to place, in each of its tries.
_STEPS_A_TIE = 150
_TRIES = 4


@dataclass(frozen=True)
class Unplayed:
    """What the rounds to come may use. Entrants are numbered from 0, and the bye after them."""

    pairs: tuple[Pair, ...]  # of entrants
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


class Planner:
    """Searches for plans until it has taken `steps` in all."""

    def __init__(self, steps: int) -> None:
        self.steps_left = steps
        self._steps_a_search = steps // 3  # so that one dead end leaves time to find another way

    def can_pair(self, unplayed: Unplayed, rounds: int) -> bool:
        return self.plan(unplayed, rounds) is not None

    def plan(self, unplayed: Unplayed, rounds: int) -> list[list[Pair]] | None:
        """Returns the pairs of each round, in no order, or None if it finds no way."""
        usual, further = unplayed.choices(rounds)
        self.steps_left -= len(usual)
        if _is_hopeless(unplayed.size, usual + further, rounds):
            return None
        rng, stop_at = Random(0), max(0, self.steps_left - self._steps_a_search)
        for _ in range(_TRIES):
            draft = _Draft(unplayed, rounds, rng)
            most = min(self.steps_left - stop_at, _STEPS_A_TIE * rounds * unplayed.size // 2)
            while draft.gaps and draft.steps < most:
                draft.improve()
            self.steps_left -= draft.steps
            if not draft.gaps:
                return draft.rounds()
            if self.steps_left <= stop_at:
                break
        return None


def _is_hopeless(size: int, pairs: list[Pair], rounds: int) -> bool:
    """Spots the usual dead ends, on which a search would use up all its steps."""
    graph: rustworkx.PyGraph[int, None] = rustworkx.PyGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from_no_data(pairs)
    # An odd number of entrants can only meet each other.
    if any(len(part) % 2 for part in rustworkx.connected_components(graph)):
        return True
    # A pair can go unplayed only if both have an opponent to spare.
    surplus = [graph.degree(entrant) - rounds for entrant in range(size)]
    optional = Counter(
        entrant for pair in pairs if surplus[pair[0]] and surplus[pair[1]] for entrant in pair
    )
    return not all(0 <= surplus[entrant] <= optional[entrant] for entrant in range(size))


class _Draft:
    """Rounds that are partly paired. A pair is known by its place in `_pairs`."""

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
        """Puts it at a random place, so that no gap is worked on for ever."""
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
