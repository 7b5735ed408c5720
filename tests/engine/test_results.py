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
