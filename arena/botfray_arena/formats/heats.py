"""Pairs heats, which are ties of three or more sides, as a knockout or as rounds on points."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations, product
from math import ceil

from botfray_arena.formats.config import Stage
from botfray_arena.formats.ties import Field, Tie, last_round, rotated


def snake(field: Field, count: int) -> list[list[int]]:
    """Splits the field into `count` equally strong parts, by snake seeding: 1, 2, 3, 3, 2, 1."""
    parts: list[list[int]] = [[] for _ in range(count)]
    for place, entrant in enumerate(field):
        lap, step = divmod(place, count)
        parts[count - 1 - step if lap % 2 else step].append(entrant)
    return parts


def knockout_round(
    stage: Stage, field: Field, ties: Sequence[Tie], gone: Collection[int]
) -> list[Tie]:
    """Returns the next round of knockout heats, or nothing after the final.

    Heat winners are seeded first, and a round with a single heat is the final.
    """
    number = last_round(ties)
    latest = [tie for tie in ties if tie.round == number]
    if len(latest) == 1:
        return []
    if latest:
        places = {each: n for tie in latest for n, each in enumerate(tie.order[: tie.through])}
        field = sorted((each for each in field if each in places), key=places.__getitem__)
    alive = [entrant for entrant in field if entrant not in gone]
    if len(alive) < 2:
        return []
    tables = snake(alive, ceil(len(alive) / stage.sides))
    through = 1 if len(tables) == 1 else stage.through or stage.sides // 2
    return [
        Tie(f"{number + 1}.{heat}", number + 1, tuple(table), min(through, len(table) - 1))
        for heat, table in enumerate(tables, 1)
    ]


def exits(ties: Sequence[Tie]) -> dict[int, tuple[int, ...]]:
    """Maps each entrant with nothing left to play to a sort key, lower for one that got further."""
    heats = Counter(tie.round for tie in ties)
    seated = {(tie.round, entrant) for tie in ties for entrant in tie.entrants}

    def goes_on(tie: Tie, entrant: int) -> bool:
        # One that was disqualified, and reinstated too late, has missed the next round.
        was_left_out = heats[tie.round + 1] > 0 and (tie.round + 1, entrant) not in seated
        return entrant in tie.order[: tie.through] and heats[tie.round] > 1 and not was_left_out

    return {
        entrant: (-tie.round, place)
        for tie in ties
        for place, entrant in enumerate(tie.order)
        if not goes_on(tie, entrant)
    }


def balanced_round(stage: Stage, field: Field, ties: Sequence[Tie]) -> list[Tie]:
    """Returns the next round on points, with few repeat meetings and seats shared evenly."""
    number = last_round(ties) + 1
    met = Counter(pair for tie in ties for pair in product(tie.entrants, repeat=2))
    tables = snake(rotated(field, number - 1), ceil(len(field) / stage.sides))

    def cost(entrant: int, table: list[int], seat: int) -> int:
        return sum(met[entrant, other] ** 2 for other in table if other != table[seat])

    # Each swap lowers the total cost, so this ends.
    swapped = True
    while swapped:
        swapped = False
        for one, other in combinations(tables, 2):
            for here, there in product(range(len(one)), range(len(other))):
                before = cost(one[here], one, here) + cost(other[there], other, there)
                if (
                    before
                    and cost(other[there], one, here) + cost(one[here], other, there) < before
                ):
                    one[here], other[there] = other[there], one[here]
                    swapped = True
    times_in_seat = Counter(place for tie in ties for place in enumerate(tie.entrants))

    def best_rotation(table: list[int]) -> tuple[int, ...]:
        rotations = (tuple(rotated(table, shift)) for shift in range(len(table)))
        return min(
            rotations,
            key=lambda rotation: sum(times_in_seat[place] ** 2 for place in enumerate(rotation)),
        )

    return [Tie(f"{number}.{n}", number, best_rotation(table)) for n, table in enumerate(tables, 1)]
