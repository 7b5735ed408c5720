import pytest

from botfray.results import headline, share_of_points


@pytest.mark.parametrize(
    ("names", "sides", "ranks", "words"),
    [
        ("ab", (0, 1), (2, 1), "b wins"),
        ("ab", (0, 1), (1, 1), "Draw"),
        ("aa", (0, 1), (2, 1), "a in seat 1 wins"),
        ("abab", (0, 1, 0, 1), (1, 2, 1, 2), "a wins"),
        ("abcd", (0, 1, 0, 1), (1, 2, 1, 2), "a and c win"),
        ("abc", (0, 1, 2), (1, 3, 1), "a and c share first place"),
    ],
)
def test_headline_says_who_won(names, sides, ranks, words):
    assert headline(names, sides, ranks, "round_limit") == f"{words} (round limit)"


def test_points_are_the_share_of_other_sides_beaten():
    assert [share_of_points((1, 2, 2, 4), range(4), seat) for seat in range(4)] == [1, 0.5, 0.5, 0]
    assert share_of_points((1, 2, 1, 2), (0, 1, 0, 1), 2) == 1


@pytest.mark.parametrize(
    ("game", "reason", "ranks", "scores", "words"),
    [
        ("tag-raid", "neomaterial", (2, 1), (9, 17), "b wins the race for Neomaterial, 17-9"),
        ("tag-raid", "rounds", (2, 1), (4, 4), "b wins on T-Bezoar, with Neomaterial level at 4-4"),
        ("tech", "round_limit", (1, 1), (3, 3), "Draw at 3-3 after the last round"),
        ("tech", "round_limit", (2, 1, 2, 1), (3, 5, 3, 5), "b wins 5-3 after the last round"),
        (
            *("tactical-tech", "round_limit", (1, 2, 1, 2), (2, 1, 0, 1)),
            "a wins on cards earned, with cost destroyed level at 2-2",
        ),
        ("tactigonium", "general_defeated", (1, 2), (0, 0), "a wins as the enemy General falls"),
        ("tech", "forfeit", (2, 1), (9, 0), "b wins by forfeit"),
        ("gone", "resignation", (2, 1), (), "b wins by resignation"),
        ("gone", "rounds", (2, 1), (1, 2), "b wins (rounds)"),
        ("tag-raid", "rounds", (2, 1), (), "b wins (rounds)"),
    ],
)
def test_headline_says_why_in_the_games_own_words(game, reason, ranks, scores, words):
    names, sides = "abab"[: len(ranks)], (0, 1, 0, 1)[: len(ranks)]
    told = headline(names, sides, ranks, reason, game=game, scores=scores)
    assert told.replace("\u2013", "-") == words
