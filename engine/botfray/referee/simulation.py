"""Plays Python bots against each other inside this process, with no gRPC and no clocks.

The bots get the same messages as in a real match, so the result is the same for the same seed.
It is for measuring, training and debugging bots that you trust: their exceptions are simply raised.
"""

from collections.abc import Mapping, Sequence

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
    if len(bots) != setup.seats:
        raise ValueError(f"The match has {setup.seats} seats, and there are {len(bots)} bots.")
    return Simulation(setup, dict(enumerate(bots)), seed).driver


class Simulation:
    """A match with `bots` in some of its seats. It plays on until one of the others is due."""

    def __init__(self, setup: Setup, bots: Mapping[int, Bot | str], seed: int) -> None:
        game = games.get(setup.game)
        self._limits = Limits.default_for(game)
        self.driver = MatchDriver(setup, seed)
        self._bots = {
            seat: make_bot(game.house_bot(bot).target) if isinstance(bot, str) else bot
            for seat, bot in bots.items()
        }
        self._matches = {
            seat: Match(self.driver.start_message(seat, self._limits).start) for seat in bots
        }
        for seat, bot in self._bots.items():
            bot.start(self._matches[seat])
        self.play({})

    def play(self, actions: Mapping[int, int]) -> None:
        """Plays on, given an action for each seat that is due and has no bot."""
        driver = self.driver
        while (outcome := driver.state.outcome) is None:
            due = driver.state.to_act()
            if not all(seat in self._bots or seat in actions for seat in due):
                return
            answers = {seat: actions[seat] if seat in actions else self._ask(seat) for seat in due}
            resigned = [seat for seat, action in answers.items() if action == RESIGN]
            chosen = {seat: action for seat, action in answers.items() if action != RESIGN}
            driver.advance(chosen, resigned, RESIGNATION)
            actions = {}
        for bot in self._bots.values():
            bot.end(outcome)

    def _ask(self, seat: int) -> int:
        message = self.driver.turn_message(seat, self._limits.bank)
        return self._bots[seat].act(Turn(self._matches[seat], message.turn))
