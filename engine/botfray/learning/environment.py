"""One environment for every game, on PettingZoo's turn-by-turn (AEC) interface."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from botfray import registry
from botfray.errors import BotfrayError, unknown
from botfray.learning.encoding import Encoding
from botfray.results import share_of_points
from botfray.rules.chance import derive_seed, seed_or_fresh
from botfray.rules.setup import Setup
from botfray.rules.state import State

_RENDER_MODES = ["ansi", "human"]
_LARGEST = float(np.finfo(np.float32).max)


class Environment(AECEnv):  # type: ignore[misc]
    """A game for PettingZoo. Seats that are due together act in turn, blind to each other."""

    def __init__(self, setup: Setup, render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            raise unknown("render mode", render_mode, _RENDER_MODES)
        self.metadata = {
            "name": f"botfray_{setup.game.replace('-', '_')}_v{setup.rules_version}",
            "render_modes": _RENDER_MODES,
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.setup = setup
        self.encoding = Encoding(setup)
        self.possible_agents = [f"seat_{seat}" for seat in range(setup.seats)]
        features, actions = len(self.encoding.features), len(self.encoding.actions)
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-_LARGEST, _LARGEST, (features,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(actions) for agent in self.possible_agents
        }
        self._state: State | None = None
        self._next_seed: int | None = None

    @property
    def match(self) -> State:
        """The whole state, secrets included."""
        if self._state is None:
            raise BotfrayError("Call reset() first.")
        return self._state

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts a match. A seed gives the one that `games.new` does, and fixes later ones too."""
        seed = seed_or_fresh(self._next_seed if seed is None else int(seed))
        self._next_seed = derive_seed(seed, "next match")
        self._state = registry.get(self.setup.game).start(self.setup, seed)
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._state.to_act()[0]]

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        return {
            "observation": self.encoding.array(seat, self.match.observe(seat)),
            "action_mask": self.encoding.mask(self.match.legal_actions(seat)),
        }

    def step(self, action: Any) -> None:
        """Plays an action. One outside the mask raises, and changes nothing."""
        match = self.match
        if match.outcome is not None:
            self._was_dead_step(action)
            return
        seat = match.to_act()[0]
        match.apply(seat, self.encoding.action(action, match.legal_actions(seat)))
        self._move_on()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.match)
            return None
        return str(self.match)

    def close(self) -> None:
        """Does nothing, since the environment holds no resource."""

    def _move_on(self) -> None:
        outcome = self.match.outcome
        if outcome is None:
            self.agent_selection = self.possible_agents[self.match.to_act()[0]]
            return
        for seat, agent in enumerate(self.possible_agents):
            self.rewards[agent] = 2 * share_of_points(outcome.ranks, self.setup.sides, seat) - 1
            self.terminations[agent] = True
            self.infos[agent] = {"score": outcome.scores[seat], "reason": outcome.reason}
        self._accumulate_rewards()
