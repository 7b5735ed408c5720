"""Plays Python bots against each other inside this process, with no gRPC and no clocks.

The bots get the same messages as in a real match, so the result is the same for the same seed.
It is for measuring and debugging bots that you trust: their exceptions are simply raised.
"""

from collections.abc import Sequence

from botfray import games
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.rules.outcome import RESIGNATION
from botfray.rules.setup import Setup
from botfray.sdk.bot import RESIGN, Bot
from botfray.sdk.house import make_bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn


def simulate(setup: Setup, bots: Sequence[Bot | str], seed: int) -> MatchDriver:
    """Plays a match with a bot, or a house bot's name, for each seat. Returns it as it ended."""
    game = games.get(setup.game)
    limits = Limits.default_for(game)
    driver = MatchDriver(setup, seed)
    seated = [make_bot(game.house_bot(bot).target) if isinstance(bot, str) else bot for bot in bots]
    matches = [Match(driver.start_message(seat, limits).start) for seat in range(setup.seats)]
    for bot, match in zip(seated, matches, strict=True):
        bot.start(match)
    while driver.state.outcome is None:
        answers = {
            seat: seated[seat].act(Turn(matches[seat], driver.turn_message(seat, limits.bank).turn))
            for seat in driver.state.to_act()
        }
        resigned = [seat for seat, action in answers.items() if action == RESIGN]
        actions = {seat: action for seat, action in answers.items() if action != RESIGN}
        driver.advance(actions, resigned, RESIGNATION)
    for bot in seated:
        bot.end(driver.state.outcome)
    return driver
