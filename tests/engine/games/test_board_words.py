"""What the boards say of a step and of an ending, and what they say has moved."""

import re
from dataclasses import asdict
from functools import cache
from random import Random

import pytest

from botfray import games
from botfray.games import EVERYTHING, SPECTATOR
from botfray.referee.driver import MatchDriver
from botfray.referee.simulation import simulate
from botfray.sdk.house import make_bot
from tests.rigs.boards import GAME_IDS, Board, match_of, turn_of, view_of


def random_steps(state, seed):
    """Plays at random, and yields the event mark and the observation from before each step."""
    rng = Random(seed)
    while state.outcome is None:
        mark, before = state.event_mark, state.observe(EVERYTHING)
        for seat in state.to_act():
            state.apply(seat, rng.choice(state.legal_actions(seat)))
        yield mark, before


@cache
def views_of(game, viewer=EVERYTHING, most=200):
    """Returns the state and each step's view, as greedy bots play, since they come to blows."""
    rules = games.get(game)
    driver, views = MatchDriver(rules.setup(seats=max(rules.variant().seats)), 1), []
    bots = [make_bot(rules.anchor.target) for _ in driver.setup.sides]
    for seat, bot in enumerate(bots):
        bot.start(match_of(driver, seat))
    state = driver.state
    while state.outcome is None and len(views) < most:
        mark, before = state.event_mark, state.observe(viewer)
        driver.advance({seat: bots[seat].act(turn_of(driver, seat)) for seat in state.to_act()})
        views.append(view_of(state, viewer, mark, before))
    return state, views


def last_view(state, mark):
    return view_of(state, SPECTATOR, mark) | {"outcome": asdict(state.outcome)}


def ended(game, seed, **options):
    state = games.new(game, seed=seed, **options)
    *_, (mark, _) = random_steps(state, seed)
    return state, last_view(state, mark)


def ending(page, state, view):
    return Board(page, state.setup).each("board.ending(view, view.outcome)", [view])[0]


@pytest.mark.parametrize("game", GAME_IDS)
def test_every_step_has_words(game, page):
    state, views = views_of(game, SPECTATOR)
    board = Board(page, state.setup)
    assert game == "tech" or any(not view["events"] for view in views)
    for sentences in board.each("board.words(view)", views):
        assert sentences
        assert all(re.fullmatch(r"\S.*\.", each) and "undefined" not in each for each in sentences)


@pytest.mark.parametrize("game", GAME_IDS)
def test_a_motion_ends_on_a_drawn_piece_and_some_steps_are_turning_points(game, page):
    state, views = views_of(game, SPECTATOR)
    board = Board(page, state.setup)
    moments = board.each("view.events.map((event) => board.moment(event, view))", views)
    labels = [label for step in moments for label in step if label]
    assert 0 < sum(map(any, moments)) < len(views) / 2
    assert not any("undefined" in label for label in labels)

    motions = board.each("board.motions(view)", views)
    # A piece can be gone by the end of the step in which it moved, but only if more happened.
    moved = [(v, m) for v, m in zip(views, motions, strict=True) if m and len(v["events"]) == 1][
        :12
    ]
    pieces = board.each(
        "[...board.draw(view, svg).querySelectorAll('[data-at]')].map((it) => it.dataset.at)",
        [view for view, _ in moved],
    )
    assert len(moved) > 3
    for (_, step), places in zip(moved, pieces, strict=True):
        assert {motion["to"] for motion in step} <= set(places)


def test_tactigonium_names_the_hidden_cards_that_the_viewer_knows(page):
    told = {}
    for viewer in (EVERYTHING, SPECTATOR, 0):
        state, views = views_of("tactigonium", viewer, most=80)
        told[viewer] = [
            s for step in Board(page, state.setup).each("board.words(view)", views) for s in step
        ]
    assert not any("face-down" in sentence for sentence in told[EVERYTHING])
    assert not any("hidden" in sentence for sentence in told[SPECTATOR])
    assert {each[:6] for each in told[0] if "hidden" in each} == {"Seat 0"}
    assert {each[:6] for each in told[0] if "face-down" in each} == {"Seat 1"}

    state = games.new("tactigonium", seed=1)
    moves = 0
    for mark, _ in random_steps(state, 1):
        view = view_of(state, EVERYTHING, mark)
        if [(e["kind"], e["number"]) for e in view["events"]] == [("KIND_MOVE", -1)]:
            number = state.position.squares[view["events"][0]["target"]].number
            [[sentence]] = Board(page, state.setup).each("board.words(view)", [view])
            assert f"({number}) from" in sentence
            if (moves := moves + 1) == 3:
                break
    assert moves == 3


def test_tactigonium_charts_the_strength_that_decides_it(page):
    state, views = views_of("tactigonium", most=60)
    board = Board(page, state.setup)
    exact = [state.position.strength(seat) for seat in (0, 1)]
    assert board.each("board.score(view.observation)", views[-1:]) == [exact]
    [[own, estimate]] = board.each("board.score(view.observation)", [view_of(state, 0)])
    assert own == exact[0]
    assert abs(estimate - exact[1]) < 20


def test_tactigonium_has_the_viewers_own_side_at_the_bottom(page):
    state = games.new("tactigonium", seed=1)
    height = "+board.draw(view, svg).querySelector('[data-place=a1]').getAttribute('y')"
    views = [view_of(state, viewer) for viewer in (SPECTATOR, 0, 1)]
    spectator, south, north = Board(page, state.setup).each(height, views)
    assert spectator == south > north


@pytest.mark.parametrize(
    ("game", "seats", "leavers", "reason", "told"),
    [
        *[(game, 2, [0], "forfeit", "Seat 1 wins: Seat 0 forfeits.") for game in GAME_IDS],
        *[(game, 2, [1], "resignation", "Seat 0 wins: Seat 1 resigns.") for game in GAME_IDS],
        ("tactigonium", 2, [0, 1], "forfeit", "It is a draw: both seats forfeit."),
        *[
            (game, 2, [0, 1], "forfeit", "It is a draw: Seat 0 and Seat 1 forfeit.")
            for game in GAME_IDS[1:]
        ],
        ("tech", 4, [2], "forfeit", "Seat 1 and Seat 3 win: Seat 2 forfeits."),
        ("tag-raid", 3, [0, 2], "forfeit", "Seat 1 wins: Seat 0 and Seat 2 forfeit."),
    ],
)
def test_an_ending_names_who_left(game, seats, leavers, reason, told, page):
    variant = "duel" if (game, seats) == ("tech", 2) else None
    state = games.new(game, variant, seed=1, seats=seats)
    mark = state.event_mark
    state.forfeit(*leavers, reason=reason)
    assert ending(page, state, last_view(state, mark)) == told


@pytest.mark.parametrize(
    ("game", "options", "seed", "told"),
    [
        ("tactigonium", {}, 0, "Seat 1 wins: Seat 0's General was left on c1 when its row closed."),
        (
            "tactigonium",
            {},
            2,
            "Seat 0 wins with the stronger army, 25 to 9, as both Generals were left in the rows "
            "that closed.",
        ),
        (
            "tactigonium",
            {},
            4,
            "Seat 1 wins: Seat 0's General attacked the other General on e4, which loses the "
            "match.",
        ),
        (
            "tactigonium",
            {},
            28,
            "It is a draw: the last round is over, and each army has a strength of 10.",
        ),
        (
            "tactigonium",
            {},
            73,
            "Seat 0 wins with the stronger army, 11 to 10, as the last round is over.",
        ),
        (
            "tactigonium",
            {},
            89,
            "Seat 1 wins: Seat 0's General attacked a Bomb on a7, which loses the match.",
        ),
        (
            "tech",
            {"variant": "duel", "rounds": 2},
            0,
            "Seat 1 wins on points, 8 to 6, after the last round.",
        ),
        (
            "tech",
            {"variant": "duel", "rounds": 2},
            1,
            "Seat 1 wins with more units on the board, 3 to 2, after the last round. Points are "
            "level at 5.",
        ),
        (
            "tech",
            {"variant": "duel", "rounds": 2},
            6,
            "It is a draw, after the last round: points are level at 9, and so are units on the "
            "board, 4 to 4.",
        ),
        (
            "tech",
            {"variant": "duel", "rounds": 50},
            9,
            "Seat 0 wins on points, 41 to 39, as no seat could act.",
        ),
        (
            "tech",
            {"rounds": 2},
            0,
            "Seat 0 and Seat 2 win on points, 19 to 13, after the last round.",
        ),
        (
            "tactical-tech",
            {"round_limit": 2},
            0,
            "It is a draw after the last round, level on cost destroyed, at 0, and on cards "
            "earned, at 3.",
        ),
        (
            "tactical-tech",
            {"round_limit": 2},
            2,
            "Seat 0 wins on cards earned, 3 to 2, after the last round. Cost destroyed is level "
            "at 0.",
        ),
        (
            "tactical-tech",
            {"round_limit": 12},
            12,
            "Seat 0 wins on cost destroyed, 2 to 0, after the last round.",
        ),
        (
            "tactical-tech",
            {"variant": "teams", "round_limit": 8},
            1,
            "Seat 1 and Seat 3 win on cards earned, 18 to 16, after the last round. Cost "
            "destroyed is level at 0.",
        ),
        (
            "tactical-tech",
            {"variant": "three", "round_limit": 2},
            5,
            "Seat 0 and Seat 1 share first place after the last round, level on cost destroyed, "
            "at 0, and on cards earned, at 5.",
        ),
        (
            "tag-raid",
            {},
            1,
            "It is a draw, with 1 Neomaterial and 0 T-Bezoar each. Round 8 was the last.",
        ),
        (
            "tag-raid",
            {},
            5,
            "Seat 0 wins on T-Bezoar, 1 to 0, with Neomaterial level at 1. Round 8 was the last.",
        ),
        ("tag-raid", {"seats": 3}, 0, "Seat 2 wins with 6 Neomaterial to 2. Round 7 was the last."),
    ],
)
def test_an_ending_gives_the_figures_that_decided_it(game, options, seed, told, page):
    assert ending(page, *ended(game, seed, **options)) == told


def won_by_greedy(game):
    driver = simulate(games.get(game).setup(), ["greedy", "random"], seed=2)
    return driver.state, last_view(driver.state, driver.state.event_mark - len(driver.step.events))


def test_a_tag_raid_ending_gives_the_winners_own_neomaterial(page):
    state, view = won_by_greedy("tag-raid")
    won, lost = state.outcome.scores
    assert (state.outcome.reason, won > 12) == ("neomaterial", True)
    assert ending(page, state, view) == (
        f"Seat 0 wins with {won} Neomaterial to {lost}. "
        f"Reaching 12 ended the match after round {state.raid.round}."
    )
    assert Board(page, state.setup).each("board.words(view).at(-1)", [view]) == [
        "The match is over."
    ]


def test_a_tactical_tech_ending_says_what_destroyed_the_command(page):
    state, view = won_by_greedy("tactical-tech")
    assert re.fullmatch(
        "Seat 0 wins: Seat 0's (Fighter|Shooter|Mech) destroyed the last enemy Command, Seat 1's, "
        f"in round {state.position.round}.",
        ending(page, state, view),
    )
