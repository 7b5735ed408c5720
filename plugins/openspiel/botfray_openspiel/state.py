"""An OpenSpiel state as a Botfray state."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import pyspiel

from botfray.rules.chance import Stream
from botfray.rules.setup import Setup
from botfray.rules.simple import SimpleState
from botfray.rules.viewers import EVERYTHING, PUBLIC, SPECTATOR, bit, only

# Only this many of a seat's moves earn the clock's increment. Chess allows nearly 9,000, which
# would make every match's time limit many hours.
MOST_TURNS = 200
_CHANCE_STEPS = 2**53


def has_secrets(game: Any) -> bool:
    information = pyspiel.GameType.Information
    return bool(game.get_type().information == information.IMPERFECT_INFORMATION)


class SpielState(SimpleState):
    """`spiel` is OpenSpiel's own state. It never rests at a chance node."""

    def __init__(self, setup: Setup, spiel: Any, seed: int) -> None:
        super().__init__(setup)
        self.spiel = spiel
        self._has_secrets = has_secrets(spiel.get_game())
        self._chance = Stream.of(seed, "chance")
        # OpenSpiel takes simultaneous actions all together, so the early ones wait here.
        self._picks: dict[int, int] = {}
        self._run_on()
        self._settle()

    def clone(self) -> "SpielState":
        twin = SpielState.__new__(SpielState)
        twin._copy_base(self)
        twin.spiel, twin._has_secrets = self.spiel.clone(), self._has_secrets
        twin._chance, twin._picks = self._chance.clone(), dict(self._picks)
        return twin

    def _due(self) -> Sequence[int]:
        if not self.spiel.is_simultaneous_node():
            return [self.spiel.current_player()]
        seats = range(self.setup.seats)
        return [seat for seat in seats if seat not in self._picks and self._list_actions(seat)]

    def _list_actions(self, seat: int) -> list[int]:
        return list(self.spiel.legal_actions(seat))

    def _describe(self, seat: int, action: int) -> str:
        return str(self.spiel.action_to_string(seat, action)).strip()

    def _play(self, seat: int, action: int) -> None:
        self._picks[seat] = action
        is_simultaneous = self.spiel.is_simultaneous_node()
        if is_simultaneous and self._due():
            return
        picks, self._picks = self._picks, {}
        for mover in sorted(picks):
            # OpenSpiel does not say which actions are public, so in a game with secrets none is.
            audience = only(mover) if self._has_secrets else PUBLIC
            self._record(f"Seat {mover} plays {self._describe(mover, picks[mover])}.", audience)
        if is_simultaneous:
            seats = range(self.setup.seats)
            self.spiel.apply_actions([picks.get(mover, pyspiel.INVALID_ACTION) for mover in seats])
        else:
            self.spiel.apply_action(action)
        self._run_on()

    def _run_on(self) -> None:
        """Settles chance nodes from our seed, and ends the match if OpenSpiel has."""
        while self.spiel.is_chance_node():
            outcome = self._draw(self.spiel.chance_outcomes())
            words = self._describe(pyspiel.PlayerId.CHANCE, outcome)
            self._record(f"By chance: {words}.", bit(EVERYTHING) if self._has_secrets else PUBLIC)
            self.spiel.apply_action(outcome)
        if self.spiel.is_terminal():
            returns = self.spiel.returns()
            totals = ", ".join(f"Seat {seat} gets {value:g}" for seat, value in enumerate(returns))
            self._record(f"The game is over: {totals}.")
            # Scores are whole numbers, but the ranks go by the exact returns.
            merits = [(sorted(returns).index(value),) for value in returns]
            self._finish("game over", [round(value) for value in returns], merits)

    def _draw(self, outcomes: Sequence[tuple[int, float]]) -> int:
        point = self._chance.below(_CHANCE_STEPS) / _CHANCE_STEPS
        possible = [(outcome, chance) for outcome, chance in outcomes if chance > 0]
        for outcome, chance in possible:
            point -= chance
            if point < 0:
                return outcome
        return possible[-1][0]

    def _begin_turn(self, seat: int) -> None:
        if self.turns(seat) < MOST_TURNS:
            super()._begin_turn(seat)

    def _text(self, viewer: int) -> str:
        if viewer == EVERYTHING or not self._has_secrets:
            # The chess family prints one line of FEN, and keeps its picture of the board apart.
            board = getattr(self.spiel, "debug_string", self.spiel.__str__)()
            return board.strip("\n") or "The game has just begun."
        if viewer == SPECTATOR:
            observer = _public_observer(str(self.spiel.get_game()))
            public = observer and observer.string_from(self.spiel, 0)
            return public or "This game keeps its secrets until the match is over."
        kind, texts = self.spiel.get_game().get_type(), []
        if kind.provides_observation_string:
            texts.append(self.spiel.observation_string(viewer))
        if kind.provides_information_state_string:
            texts.append(self.spiel.information_state_string(viewer))
        return "\n".join(dict.fromkeys(texts)) or "There is nothing to see yet."

    def _data(self, viewer: int) -> str:
        return "" if self._has_secrets else str(self.spiel.serialize())


@cache
def _public_observer(game_with_parameters: str) -> Any:
    """Returns None for a game that cannot say what is public."""
    # It brings numpy, which a bot that only samples states need not wait for.
    from open_spiel.python.observation import make_observation

    game = pyspiel.load_game(game_with_parameters)
    public = pyspiel.IIGObservationType(
        perfect_recall=False, public_info=True, private_info=pyspiel.PrivateInfoType.NONE
    )
    try:
        return make_observation(game, public)
    except pyspiel.SpielError:
        return None
