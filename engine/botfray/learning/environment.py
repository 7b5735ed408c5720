"""One environment for every game, on PettingZoo's turn-by-turn (AEC) interface."""

from typing import Any

from gymnasium.spaces import Dict, Discrete, Space
from pettingzoo import AECEnv

from botfray import registry
from botfray.errors import BotfrayError, UsageError
from botfray.learning import spaces
from botfray.learning.encoding import Encoding, reward_of
from botfray.learning.flattening import Array
from botfray.rules.chance import derive_seed, seed_or_fresh
from botfray.rules.setup import Setup
from botfray.rules.state import State
from botfray.rules.viewers import all_viewers


class Environment(AECEnv):  # type: ignore[misc]
    """A game for PettingZoo. Seats that are due together act in turn, blind to each other."""

    def __init__(
        self, setup: Setup, render_mode: str | None = None, viewer: int | None = None
    ) -> None:
        super().__init__()
        if viewer not in (None, *all_viewers(setup.seats)):
            raise UsageError(f"There is no viewer {viewer!r} in a match of {setup.seats} seats.")
        self.metadata = {
            "name": f"botfray_{setup.game.replace('-', '_')}_v{setup.rules_version}",
            "render_modes": spaces.RENDER_MODES,
            "is_parallelizable": False,
        }
        self.render_mode = spaces.checked_render_mode(render_mode)
        self.viewer = viewer
        self.setup = setup
        self.encoding = Encoding(setup)
        self.possible_agents = [f"seat_{seat}" for seat in range(setup.seats)]
        self.observation_spaces = {
            agent: spaces.observation_space(self.encoding) for agent in self.possible_agents
        }
        self.action_spaces: dict[str, Space[Any]] = {
            agent: Discrete(len(self.encoding.actions)) for agent in self.possible_agents
        }
        self.state_space = spaces.array_space(self.encoding)
        self._state: State | None = None
        self._next_seed: int | None = None

    @property
    def match(self) -> State:
        """The whole state, secrets included."""
        if self._state is None:
            raise BotfrayError("Call reset() first.")
        return self._state

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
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
        return spaces.observe(self.encoding, self.match, self.possible_agents.index(agent))

    def state(self) -> Array:
        """Returns the match with every secret, as for a critic that only helps in training."""
        return spaces.whole_state(self.encoding, self.match, self._selected_seat)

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
        viewer = self._selected_seat if self.viewer is None else self.viewer
        return spaces.render(self.match, viewer, self.render_mode)

    def close(self) -> None:
        """Does nothing, since the environment holds no resource."""

    @property
    def _selected_seat(self) -> int:
        return self.possible_agents.index(self.agent_selection) if self._state else 0

    def _move_on(self) -> None:
        outcome = self.match.outcome
        if outcome is None:
            self.agent_selection = self.possible_agents[self.match.to_act()[0]]
            return
        for seat, agent in enumerate(self.possible_agents):
            self.rewards[agent] = reward_of(outcome.ranks, self.setup.sides, seat)
            self.terminations[agent] = True
            self.infos[agent] = {"score": outcome.scores[seat], "reason": outcome.reason}
        self._accumulate_rewards()
