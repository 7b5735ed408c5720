"""Gymnasium environments in which one seat learns, and a house bot holds all the others."""

from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from botfray import registry
from botfray.errors import BotfrayError, UsageError
from botfray.learning import spaces
from botfray.learning.encoding import Encoding, reward_of
from botfray.learning.flattening import Array
from botfray.referee.simulation import Simulation
from botfray.rules.chance import SEED_BYTES
from botfray.rules.setup import Setup
from botfray.rules.state import State
from botfray.sdk.house import make_bot

Observation = dict[str, Any]

# A match that ends before the seat's first decision is drawn again, but not for ever.
_MOST_DRAWS = 100


class SeatEnvironment(Env[Observation, Any]):
    """One match after another. With no `seat`, each draws the one that learns."""

    def __init__(
        self,
        setup: Setup,
        encoding: Encoding,
        opponent: str,
        seat: int | None,
        render_mode: str | None,
    ) -> None:
        self.metadata = {"render_modes": spaces.RENDER_MODES}
        self.render_mode = spaces.checked_render_mode(render_mode)
        self.observation_space = spaces.observation_space(encoding)
        self.action_space = Discrete(len(encoding.actions))
        self.setup, self.encoding = setup, encoding
        self.seat, self._fixed_seat = seat or 0, seat
        target = registry.get(setup.game).house_bot(opponent).target
        self._bots = [make_bot(target) for _ in range(setup.seats - 1)]
        self._simulation: Simulation | None = None

    @property
    def match(self) -> State:
        """The whole state, secrets included."""
        return self._running.driver.state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        for _ in range(_MOST_DRAWS):
            if self._fixed_seat is None:
                self.seat = int(self.np_random.integers(self.setup.seats))
            others = [seat for seat in range(self.setup.seats) if seat != self.seat]
            match_seed = int.from_bytes(self.np_random.bytes(SEED_BYTES))
            bots = dict(zip(others, self._bots, strict=True))
            self._simulation = Simulation(self.setup, bots, match_seed)
            if self.match.outcome is None:
                return spaces.observe(self.encoding, self.match, self.seat), {"seat": self.seat}
        raise BotfrayError(f"Seat {self.seat} had no decision to make in {_MOST_DRAWS} matches.")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Plays an action, and then the others' until the seat is due again or the match ends."""
        self._running.play({self.seat: self.legal_action(action)})
        observation = spaces.observe(self.encoding, self.match, self.seat)
        if self.render_mode == "human":
            self.render()
        if (outcome := self.match.outcome) is None:
            return observation, 0.0, False, False, {"seat": self.seat}
        info = {"seat": self.seat, "score": outcome.scores[self.seat], "reason": outcome.reason}
        return observation, reward_of(outcome.ranks, self.setup.sides, self.seat), True, False, info

    def legal_action(self, index: Any) -> int:
        """Returns the game's action for an index, or raises if that is outside the mask."""
        return self.encoding.action(index, self.match.legal_actions(self.seat))

    def state(self) -> Array:
        return spaces.whole_state(self.encoding, self.match, self.seat)

    def render(self) -> Any:
        return spaces.render(self.match, self.seat, self.render_mode)

    @property
    def _running(self) -> Simulation:
        if self._simulation is None:
            raise BotfrayError("Call reset() first.")
        return self._simulation


class VectorEnvironment(SyncVectorEnv):
    """Several matches in step. One that ends is followed at once, so no mask is ever empty."""

    def __init__(
        self,
        setup: Setup,
        count: int,
        opponent: str | None,
        seat: int | None,
        render_mode: str | None,
    ) -> None:
        if count < 1:
            raise UsageError(f"count must be 1 or more, not {count}.")
        if seat not in (None, *range(setup.seats)):
            raise UsageError(f"There is no seat {seat!r} in a match of {setup.seats}.")
        self.setup, self.encoding = setup, Encoding(setup)
        name = opponent or registry.get(setup.game).anchor.name
        self._seats = [
            SeatEnvironment(setup, self.encoding, name, seat, render_mode) for _ in range(count)
        ]
        makers = iter(self._seats)
        super().__init__([makers.__next__] * count, autoreset_mode=AutoresetMode.SAME_STEP)

    def step(self, actions: Any) -> Any:
        """Plays an action in each match. One outside its mask raises, and changes no match."""
        for environment, action in zip(self._seats, actions, strict=True):
            environment.legal_action(action)
        return super().step(actions)

    def state(self) -> Array:
        """Returns each match with every secret, as for a critic that only helps in training."""
        return np.stack([environment.state() for environment in self._seats])
