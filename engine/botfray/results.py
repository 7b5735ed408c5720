"""Puts a match's result into words and points, in the same way for the commands and the site."""

from collections.abc import Sequence


def share_of_points(ranks: Sequence[int], sides: Sequence[int], seat: int) -> float:
    """Returns the share of the other sides that this seat's side beat. A tie counts as half."""
    others = [
        rank for side, rank in dict(zip(sides, ranks, strict=True)).items() if side != sides[seat]
    ]
    return sum((ranks[seat] < rank) + (ranks[seat] == rank) / 2 for rank in others) / len(others)


def headline(names: Sequence[str], sides: Sequence[int], ranks: Sequence[int], reason: str) -> str:
    """Returns a result in a few words, such as "greedy wins (general defeated)"."""
    first = [seat for seat, rank in enumerate(ranks) if rank == 1]
    # A name that stands on several sides does not say which of them won.
    holders = [name for name, _ in set(zip(names, sides, strict=True))]
    names = [
        f"{n} in seat {sides[at]}" if holders.count(n) > 1 else n for at, n in enumerate(names)
    ]
    winners = list(dict.fromkeys(names[seat] for seat in first))
    if len(first) == len(ranks):
        verdict = "Draw"
    elif len({sides[seat] for seat in first}) > 1:
        verdict = f"{' and '.join(names[seat] for seat in first)} share first place"
    else:
        verdict = f"{' and '.join(winners)} {'wins' if len(winners) == 1 else 'win'}"
    return f"{verdict} ({reason.replace('_', ' ').replace('-', ' ')})"
