"""Helps a person at a turn, using only what their seat sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from botfray import registry
from botfray.rules.game import Game, HouseBot
from botfray.sdk.choices import Choice, fixed_sample
from botfray.sdk.house import make_bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.v1 import bot_pb2

# The adviser thinks as if its clock had this much left, and not the person's half hour.
_ADVISER_CLOCK_MS = 10_000
_LONGEST_HINT = 30


@dataclass(frozen=True)
class Hint:
    actions: tuple[int, ...]
    text: str


def adviser_of(game: Game) -> HouseBot:
    """Returns the house bot that gives hints. It is the best of those that answer at once."""
    return next((bot for bot in game.house_bots if bot.name == "search"), game.anchor)


class Adviser:
    """Lists a seat's choices on the board, and asks a house bot what it would do."""

    def __init__(self, start: bot_pb2.Start) -> None:
        self._start = start
        self.match = Match(start)
        self._game = registry.get(self.match.game)
        self._gestures = import_module(self._game.gestures) if self._game.gestures else None

    def choices(self, message: bot_pb2.Turn) -> list[Choice]:
        return list(self._gestures.choices(Turn(self.match, message))) if self._gestures else []

    def is_setting_up(self, message: bot_pb2.Turn) -> bool:
        test = getattr(self._gestures, "is_setting_up", None)
        return bool(test and test(Turn(self.match, message)))

    def hint(self, message: bot_pb2.Turn, choices: Sequence[Choice] = ()) -> Hint:
        """Returns the house bot's next action, and the rest of the gesture that it begins."""
        # The bot is new each time, since the person may not have followed its last plan. Its seed
        # is the same, so the hints of a set-up make one army.
        bot = make_bot(adviser_of(self._game).target)
        bot.start(Match(self._start))
        asked = bot_pb2.Turn()
        asked.CopyFrom(message)
        asked.time_left_ms = _ADVISER_CLOCK_MS
        turn, seat = Turn(self.match, asked), self.match.seat
        actions = [int(bot.act(turn))]
        words = [turn.describe(actions[0])]
        endings = {last for it in choices for last in (it.actions[-1], *it.facings)}
        if endings and self._game.sample is not None:
            state = fixed_sample(turn)
            # A choice may also be the start of a longer one, as a step is of a whole move.
            starts = {it.actions[:n] for it in choices if it.path for n in range(len(it.actions))}
            while len(actions) < _LONGEST_HINT and (
                actions[-1] not in endings or tuple(actions) in starts
            ):
                state.apply(seat, actions[-1])
                if state.to_act() != (seat,):
                    break
                asked = bot_pb2.Turn(
                    legal_actions=state.legal_actions(seat), time_left_ms=_ADVISER_CLOCK_MS
                )
                asked.observation.Pack(state.observe(seat))
                actions.append(int(bot.act(Turn(self.match, asked))))
                words.append(state.describe(seat, actions[-1]))
        same = next((choice for choice in choices if choice.actions == tuple(actions)), None)
        return Hint(tuple(actions), same.text if same else "; ".join(w.rstrip(".") for w in words))
