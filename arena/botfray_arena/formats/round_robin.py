"""Pairs a round robin, in which everyone meets everyone, in the order of the Berger tables."""

from botfray_arena.formats.ties import Field, Tie


def berger_table(size: int) -> list[list[tuple[int, int]]]:
    """Returns each round's pairs for an even number of entrants.

    Entrants are numbered from 1, and the first of a pair moves first.
    """
    circle = size - 1
    rounds = []
    for number in range(circle):
        pivot = number * (size // 2) % circle
        boards = [(size, pivot + 1) if number % 2 else (pivot + 1, size)]
        for step in range(1, size // 2):
            boards.append(((pivot + step) % circle + 1, (pivot - step) % circle + 1))
        rounds.append(boards)
    return rounds


def all_ties(field: Field, *, double: bool) -> list[Tie]:
    """Returns every tie of the stage.

    In an odd field, one entrant rests in each round and scores nothing.
    """
    rounds = berger_table(len(field) + len(field) % 2)
    if double:
        rounds += [[(second, first) for first, second in boards] for boards in rounds]
    return [
        Tie(f"{number}.{board}", number, (field[first - 1], field[second - 1]))
        for number, boards in enumerate(rounds, 1)
        for board, (first, second) in enumerate(boards, 1)
        if max(first, second) <= len(field)
    ]
