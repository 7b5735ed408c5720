"""How the bots that we ship set up, and what they do with their Generals."""

from collections import Counter

import pytest

from botfray.games.tactigonium.actions import ATTACK, MOVE, REVEAL_GENERAL, unpack
from botfray.games.tactigonium.cards import ARMY_SIZE, BOMB, GENERAL
from botfray.games.tactigonium.greedy import GreedyBot
from botfray.games.tactigonium.search import TactigoniumSearch
from botfray.games.tactigonium.starter import MyBot
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from tests.engine.games.tactigonium.positions import GAME, action, battle, play

house_bots = pytest.mark.parametrize("bot", [GreedyBot, TactigoniumSearch])
every_bot = pytest.mark.parametrize("bot", [GreedyBot, TactigoniumSearch, MyBot])


def seated(bot, table, seat):
    """Starts a bot, and returns a function that asks it for its action at the table."""
    player, match = bot(), Match(table.start_message(seat, Limits()).start)
    player.start(match)
    return lambda: player.act(Turn(match, table.turn_message(seat, 10).turn))


def armies(bot, seed):
    """What the bot places in each seat of one match."""
    driver = MatchDriver(GAME.setup(), seed)
    asks = [seated(bot, driver, seat) for seat in (0, 1)]
    while driver.state.position.round == 0:
        driver.advance({seat: ask() for seat, ask in enumerate(asks)})
    return [[card.number for card in army.values()] for army in driver.state.position.armies]


def choice(bot, state):
    driver = MatchDriver(state.setup, 1)
    driver.state = state
    driver.advance({})
    (seat,) = state.to_act()
    return seated(bot, driver, seat)()


@every_bot
def test_set_up_has_no_habit_that_gives_the_general_or_the_bombs_away(bot):
    fielded = [army for seed in range(60) for army in armies(bot, seed)]
    generals = Counter(army.index(GENERAL) for army in fielded)
    bombs = Counter(place for army in fielded for place in range(ARMY_SIZE) if army[place] == BOMB)
    assert len(generals) == len(bombs) == ARMY_SIZE
    assert max(generals.values()) < len(fielded) / 6
    assert max(bombs.values()) < len(fielded) / 6
    assert len({tuple(army) for army in fielded}) == len(fielded)
    assert len({tuple(sorted(army)) for army in fielded}) >= 5
    assert armies(bot, 0) == fielded[:2]


@every_bot
@pytest.mark.parametrize("enemy", ["N10 . . n1", "n10 . . n1", "n0 . . N10", "n9 . . n10"])
@pytest.mark.parametrize("infirmary", [((), (9, 8, 8)), ((9, 8, 8), ())], ids=["ahead", "behind"])
def test_general_attacks_nothing_that_may_be_a_bomb_or_the_general(bot, enemy, infirmary):
    state = battle(f"5 S10 {enemy}", round=110, infirmary=infirmary)
    assert unpack(choice(bot, state))[0] == MOVE


@house_bots
def test_bot_plays_on_when_a_hidden_card_can_only_be_the_general(bot):
    assert unpack(choice(bot, battle("5 S10 n10 S9 . N1", round=110)))[0] == MOVE


@house_bots
def test_general_takes_a_card_beside_the_other_general(bot):
    assert choice(bot, battle("5 S10 N7 N10 . .", round=110)) == action(ATTACK, "a5", "b5")


@house_bots
def test_general_takes_a_face_down_card_that_has_moved_once_the_other_general_is_known(bot):
    state = play(battle("5 S10 . n7 . N10", round=110, active=1), MOVE, "c5", "b5")
    assert choice(bot, state) == action(ATTACK, "a5", "b5")


def test_greedy_does_not_show_its_general_where_it_could_be_shut_in():
    def reveals(row):
        state = battle(f"{row} s10 . . . .\n6 . . . . N10", round=99, infirmary=((8,), ()))
        return unpack(choice(GreedyBot, state))[0] == REVEAL_GENERAL

    assert (reveals(3), reveals(5)) == (False, True)


@house_bots
def test_general_walks_round_the_other_general_to_leave_a_row_that_will_close(bot):
    state = battle("4 N10 . . . .\n3 S10 . . . .", round=98)
    assert choice(bot, state) == action(MOVE, "a3", "b3")


@house_bots
@pytest.mark.parametrize(
    ("enemy_general", "own", "gambles"),
    [
        pytest.param("4 . . . . S10", "N9", True, id="the other General is safe"),
        pytest.param("3 . . . . S10", "N1", True, id="both fall and we are weaker"),
        pytest.param("3 . . . . S10", "N9", False, id="both fall and we are stronger"),
    ],
)
def test_general_risks_an_attack_only_if_staying_in_a_closing_row_loses(
    bot, enemy_general, own, gambles
):
    text = f"7 N10 . . . .\n6 s1 . . . {own}\n{enemy_general}"
    state = battle(text, round=100, active=1)
    assert (choice(bot, state) == action(ATTACK, "a7", "a6")) == gambles


@house_bots
def test_doomed_general_still_does_not_attack_the_other_general(bot):
    state = battle("4 N10 . . . s9\n3 S10 . . . .", round=100)
    assert unpack(choice(bot, state))[0] != ATTACK
