"""Series of matches, the ranking of a group, and qualification for the next stage."""

import pytest

from botfray_arena.formats.config import Stage
from botfray_arena.formats.stages import draw_groups, qualifiers
from botfray_arena.formats.standings import forfeit_disqualified, rank_group
from botfray_arena.formats.ties import (
    Tie,
    decide_tie,
    matches_wanted,
)
from tests.arena.formats.simulation import Run

WIN, DRAW, LOSS = {1: 1, 2: 0}, {1: 0.5, 2: 0.5}, {1: 0, 2: 1}
KNOCKOUT = Tie("W1.1", 1, (2, 1), through=1)


@pytest.mark.parametrize(
    ("best_of", "played", "wanted"),
    [
        (5, [], 3),
        (5, [WIN, WIN, WIN], 0),
        (5, [WIN, WIN, LOSS], 1),
        (3, [WIN, DRAW], 1),
        (1, [DRAW], 1),
        (2, [WIN, LOSS], 2),
        (2, [WIN, LOSS, WIN, DRAW], 0),
        (2, [DRAW] * 4, 0),
    ],
)
def test_a_knockout_series_plays_only_what_it_needs(best_of, played, wanted):
    stage = Stage(format="single_elimination", best_of=best_of)
    assert matches_wanted(stage, KNOCKOUT, played) == wanted


def test_a_level_knockout_goes_to_the_higher_seed_unless_it_has_left():
    assert decide_tie(KNOCKOUT, [1, 2], [DRAW] * 3).ranks == (2, 1)
    assert decide_tie(KNOCKOUT, [1, 2], [], no_shows={1, 2}).ranks == (2, 1)
    assert decide_tie(KNOCKOUT, [1, 2], [], no_shows={2}, gone={1}).ranks == (1, 2)


def played(*results):
    """Makes decided ties from tuples of (first, second, the first's points)."""
    ties = []
    for number, (one, other, points) in enumerate(results, 1):
        tie = Tie(str(number), number, (one, other))
        result = decide_tie(tie, range(9), [{one: points, other: 1 - points}])
        ties.append(Tie(tie.key, number, tie.entrants, result=result))
    return ties


# 1 and 2 have two points each. 2 beat 1, and 1 has more wins.
LEVEL = played((2, 1, 1), (1, 3, 1), (1, 4, 1), (2, 3, 0.5), (2, 4, 0.5), (3, 4, 1))


@pytest.mark.parametrize(
    ("tie_breaks", "order"),
    [(["head_to_head", "wins"], [2, 1]), (["wins", "head_to_head"], [1, 2]), ([], [1, 2])],
)
def test_tie_breaks_apply_in_the_organisers_order(tie_breaks, order):
    rows = rank_group(Stage(format="round_robin", tie_breaks=tie_breaks), [1, 2, 3, 4], LEVEL)
    assert [row.entrant for row in rows] == [*order, 3, 4]


def test_head_to_head_is_passed_over_unless_all_who_are_level_have_met():
    ties = played((3, 1, 1), (1, 4, 1), (2, 4, 1))
    rows = rank_group(Stage(format="swiss", tie_breaks=["head_to_head"]), [1, 2, 3, 4], ties)
    assert [row.entrant for row in rows] == [1, 2, 3, 4]


def test_a_disqualification_gives_its_opponents_the_points():
    field = [1, 2, 3, 4]
    rows = rank_group(
        Stage(format="round_robin"), field, forfeit_disqualified(LEVEL, field, {2}), {2}
    )
    assert [(row.entrant, row.points) for row in rows] == [(1, 3), (3, 2), (4, 1), (2, 0)]


@pytest.mark.parametrize(
    ("stage", "ranks"),
    [
        (Stage(format="single_elimination"), [1, 2, 3, 3, 5, 5, 5, 5]),
        (Stage(format="single_elimination", third_place=True), [1, 2, 3, 4, 5, 5, 5, 5]),
        (Stage(format="double_elimination"), [1, 2, 3, 4, 5, 5, 7, 7]),
    ],
)
def test_those_who_go_out_together_share_a_rank(stage, ranks):
    run = Run(stage, 8)
    rows = rank_group(stage, run.field, run.ties)
    assert [(row.entrant, row.rank) for row in rows] == list(enumerate(ranks, 1))


@pytest.mark.parametrize("groups", range(2, 9))
def test_group_mates_do_not_meet_at_once_in_the_knockout(groups):
    stage = Stage(format="round_robin", groups=groups, advance=2)
    following = Stage(format="single_elimination")
    tables = draw_groups(stage, range(4 * groups))
    field = qualifiers(stage, tables, following)
    assert field[:groups] == [each[0] for each in tables]
    for tie in Run(following, len(field)).ties:
        if tie.round == 1:
            assert not any({field[seed - 1] for seed in tie.entrants} <= set(t) for t in tables)
