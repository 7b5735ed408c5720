"""Figures from outside tools and publications."""

import pytest

from botfray_arena.formats import brackets, round_robin
from botfray_arena.formats.config import Stage
from botfray_arena.formats.standings import Encounter, rank_group, tie_break_values
from botfray_arena.formats.ties import Result, Tie
from tests.arena.formats.simulation import Run

# Computed with gacrux 1.11.65. The first mover is on the left.
BERGER = {
    4: ["1-4 2-3", "4-3 1-2", "2-4 3-1"],
    6: ["1-6 2-5 3-4", "6-4 5-3 1-2", "2-6 3-1 4-5", "6-5 1-4 2-3", "3-6 4-2 5-1"],
    8: [
        "1-8 2-7 3-6 4-5",
        "8-5 6-4 7-3 1-2",
        "2-8 3-1 4-7 5-6",
        "8-6 7-5 1-4 2-3",
        "3-8 4-2 5-1 6-7",
        "8-7 1-6 2-5 3-4",
        "4-8 5-3 6-2 7-1",
    ],
    10: [
        "1-10 2-9 3-8 4-7 5-6",
        "10-6 7-5 8-4 9-3 1-2",
        "2-10 3-1 4-9 5-8 6-7",
        "10-7 8-6 9-5 1-4 2-3",
        "3-10 4-2 5-1 6-9 7-8",
        "10-8 9-7 1-6 2-5 3-4",
        "4-10 5-3 6-2 7-1 8-9",
        "10-9 1-8 2-7 3-6 4-5",
        "5-10 6-4 7-3 8-2 9-1",
    ],
}
# These three were computed with brackets-manager 1.11.1.
SEEDING = {
    2: "1 2",
    4: "1 4 2 3",
    8: "1 8 4 5 2 7 3 6",
    16: "1 16 8 9 4 13 5 12 2 15 7 10 3 14 6 11",
    32: "1 32 16 17 8 25 9 24 4 29 13 20 5 28 12 21 2 31 15 18 7 26 10 23 3 30 14 19 6 27 11 22",
    64: "1 64 32 33 16 49 17 48 8 57 25 40 9 56 24 41 4 61 29 "
    "36 13 52 20 45 5 60 28 37 12 53 21 44 "
    "2 63 31 34 15 50 18 47 7 58 26 39 10 55 23 42 3 62 30 35 14 51 19 46 6 59 27 38 11 54 22 43",
}
FIRST_ROUNDS = {3: [(2, 3)], 5: [(4, 5)], 6: [(4, 5), (3, 6)], 11: [(8, 9), (7, 10), (6, 11)]}
# Entrants, then matches: single, double, and double with a reset.
MATCH_COUNTS = [
    (3, 2, 4, 5),
    (4, 3, 6, 7),
    (5, 4, 8, 9),
    (6, 5, 10, 11),
    (8, 7, 14, 15),
    (9, 8, 16, 17),
    (12, 11, 22, 23),
    (16, 15, 30, 31),
    (17, 16, 32, 33),
    (24, 23, 46, 47),
    (32, 31, 62, 63),
]
# Players, rounds and games, from the chesspairings.org guide to round robins.
ROUND_ROBINS = [(4, 3, 6), (6, 5, 15), (8, 7, 28), (10, 9, 45), (12, 11, 66), (14, 13, 91)]
# Mario Held, Exercises in Tie-Breaking, FIDE, rev. 2403220900 (C.07-2023), by way of public
# transcriptions. A cell is a result, a colour or F for a forfeit, and an opponent.
SWISS = """
 1  +W9   =B13  =W2   +B15  =W4
 2  +B10  +W7   =B1   +W16  =B3
 3  =W11  +B6   +W8   =B4   =W2
 4  +B12  =BYE  +W13  =W3   =B1
 5  -W13  -B15  +W11  =B7   +W10
 6  -B14  -W3   +BYE  +W10  +B8
 7  +W15  -B2   -B16  =W5   -B11
 8  =B16  +W14  -B3   +W13  -W6
 9  -B1   -W10  =BYE  -F11  +BYE
10  -W2   +B9   -W15  -B6   -B5
11  =B3   -W16  -B5   +F9   +W7
12  -W4   +BYE  +F14  --    --
13  +B5   =W1   -B4   -B8   -W14
14  +W6   -B8   -F12  ZPB   +B13
15  -B7   +W5   +B10  -W1   -B16
16  =W8   +B11  +W7   -B2   +W15
"""
SWISS_TIE_BREAKS = {
    "buchholz": "12.5 13 15.5 15 8.5 12 14.5 13.5 9 13 13.5 11.5 14 11 12 12.5",
    "buchholz_cut_1": "11 12 13 11.5 7.5 11 12.5 12 7.5 11.5 12 9.5 12 9 11 11",
    "sonneborn_berger": "8 9.5 10.5 9.75 4.25 6.5 3.25 5.25 2.25 1.5 5.75 4 4.25 4.5 3.5 7.25",
    "sonneborn_berger_cut_1": "7.25 8.5 9.25 8 3.25 5.5 1.25 3.75 2.25 0 4.25 4 4.25 3 2.5 5.75",
    "wins": "2 3 2 2 2 3 1 2 1 1 2 2 1 2 2 3",
    "progressive": "11 13 11 11.5 5 6 6 8.5 2.5 4 5.5 7 7 6 7 10.5",
}
SWISS_CELLS = {int(line.split()[0]): line.split()[1:] for line in SWISS.strip().splitlines()}
POINTS = {"+": 1, "=": 0.5}


def numbers(text):
    return [float(word) for word in text.split()]


@pytest.mark.parametrize("size", BERGER)
def test_round_robin_follows_the_berger_table(size):
    ties = round_robin.all_ties(range(1, size + 1), double=False)
    rounds = [
        " ".join("{}-{}".format(*tie.entrants) for tie in ties if tie.round == number)
        for number in range(1, size)
    ]
    assert rounds == BERGER[size]


@pytest.mark.parametrize(("players", "rounds", "games"), ROUND_ROBINS)
def test_round_robin_has_the_published_size(players, rounds, games):
    run = Run(Stage(format="round_robin", best_of=1), players)
    assert (run.ties[-1].round, run.matches) == (rounds, games)


@pytest.mark.parametrize("size", SEEDING)
def test_seeds_stand_in_the_usual_order(size):
    assert brackets.seeding_order(size) == numbers(SEEDING[size])


@pytest.mark.parametrize("entrants", FIRST_ROUNDS)
def test_byes_go_to_the_top_seeds(entrants):
    nodes = brackets.plan(Stage(format="single_elimination", best_of=1), entrants)
    assert [node.sources for node in nodes if node.round == 1] == FIRST_ROUNDS[entrants]


@pytest.mark.parametrize(("entrants", "single", "double", "reset"), MATCH_COUNTS)
def test_brackets_take_the_known_number_of_matches(entrants, single, double, reset):
    def challenger_takes_the_final(tie, present):
        winner = present[1] if tie.key == "F1.1" else min(present)
        return {entrant: float(entrant == winner) for entrant in present}

    stage = Stage(format="double_elimination", best_of=1)
    assert Run(Stage(format="single_elimination", best_of=1), entrants).matches == single
    assert Run(stage, entrants).matches == double
    assert Run(stage, entrants, challenger_takes_the_final).matches == reset


@pytest.mark.parametrize("tie_break", SWISS_TIE_BREAKS)
def test_tie_breaks_agree_with_fide_exercises(tie_break):
    def encounter(cell):
        points = POINTS.get(cell[0], 0)
        if cell[1] in "WB" and cell[2:].isdecimal():
            return Encounter(points, int(cell[2:]))
        return Encounter(points, stayed_away=points < 1)

    records = {player: list(map(encounter, cells)) for player, cells in SWISS_CELLS.items()}
    assert list(tie_break_values(tie_break, records).values()) == numbers(
        SWISS_TIE_BREAKS[tie_break]
    )


@pytest.mark.parametrize("tie_break", ["buchholz", "sonneborn_berger"])
def test_a_swiss_table_gives_fide_figures_from_its_ties(tie_break):
    """Leagues have no half-point byes, so the two who took one, and their rivals, are left out."""
    ties, unlike = [], {4, 9}
    for player, cells in SWISS_CELLS.items():
        for number, cell in enumerate(cells, 1):
            rival = int(cell[2:]) if cell[2:].isdecimal() else None
            if player in (4, 9) and rival and cell[1] != "F":
                unlike.add(rival)
            if cell.endswith("BYE") or cell == "ZPB":
                absent = frozenset(() if cell == "+BYE" else [player])
                ties.append(Tie("", number, (player,), result=Result((0,), (1,), absent)))
            elif rival and rival > player:
                ranks = {"+": (1, 2), "=": (1, 1), "-": (2, 1)}[cell[0]]
                absent = frozenset([(player, rival)[ranks.index(2)]] if cell[1] == "F" else ())
                ties.append(Tie("", number, (player, rival), result=Result((0, 0), ranks, absent)))
    rows = rank_group(Stage(format="swiss"), list(SWISS_CELLS), ties, gone={12})
    found = {row.entrant: row.tie_breaks[tie_break] for row in rows if row.entrant not in unlike}
    wanted = numbers(SWISS_TIE_BREAKS[tie_break])
    assert len(found) == 9
    assert found == {player: wanted[player - 1] for player in found}
