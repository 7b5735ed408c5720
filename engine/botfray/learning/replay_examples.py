"""Turns a replay into training examples, with the same arrays as the environments have."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from os import PathLike
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botfray import registry, replays, wire
from botfray.errors import BotfrayError
from botfray.learning.encoding import Encoding, reward_of
from botfray.learning.flattening import Array
from botfray.replays.reader import Replay
from botfray.rules.setup import Setup
from botfray.v1 import match_pb2

# (step, seat, observation, legal actions, action)
_Decision = tuple[int, int, Any, list[int], int]


@dataclass(frozen=True)
class Example:
    """One decision: what the seat saw, what it could do, what it did, and how its match ended."""

    seat: int
    observation: Array
    action_mask: NDArray[np.int8]
    action: int  # an index, as the environments take
    reward: float  # at the end of the match
    player: str
    step: int  # of the replay, which shows what came of it


def examples_in(source: Replay | str | PathLike[str]) -> Iterator[Example]:
    replay = source if isinstance(source, Replay) else replays.read(source)
    recorded, ranks, players = replay.header.setup, replay.ending.outcome.ranks, replay.players
    setup, encoding = _installed_setup(recorded.SerializeToString())
    decisions = _played_again if recorded.rules_version == setup.rules_version else _from_frames
    for step, seat, observation, legal_actions, action in decisions(replay, setup):
        yield Example(
            seat=seat,
            observation=encoding.array(seat, observation),
            action_mask=encoding.mask(legal_actions),
            action=encoding.index(action),
            reward=reward_of(ranks, setup.sides, seat),
            player=players[seat],
            step=step,
        )


@lru_cache(maxsize=8)
def _installed_setup(serialised: bytes) -> tuple[Setup, Encoding]:
    """Returns the installed rules' setup that is nearest to a recorded one, with its encoding."""
    recorded = match_pb2.Setup.FromString(serialised)
    game = registry.get(recorded.game)
    if recorded.rules_version > game.rules_version:
        raise BotfrayError(f"The replay has newer {game.name} rules than this Botfray: upgrade it.")
    offered = {option.name for option in game.variant(recorded.variant).options}
    setup = game.setup(
        recorded.variant,
        seats=len(recorded.sides),
        options={name: it for name, it in wire.options_from(recorded).items() if name in offered},
        pack=game.restore_pack(recorded.pack_json),
    )
    return setup, Encoding(setup)


def _played_again(replay: Replay, setup: Setup) -> Iterator[_Decision]:
    state = registry.get(setup.game).start(setup, replay.seed)
    for number, step in enumerate(replay.steps()):
        due = [
            (number, seat, state.observe(seat), state.legal_actions(seat), action)
            for seat, action in sorted(step.actions.items())
            if seat in state.to_act()
        ]
        try:
            for seat, action in sorted(step.actions.items()):
                state.apply(seat, action)
            if step.leavers:
                state.forfeit(*step.leavers, reason=step.reason)
        except ValueError as error:
            raise BotfrayError(
                f"{replay.source} breaks the rules at step {number}: {error}"
            ) from None
        yield from due


def _from_frames(replay: Replay, setup: Setup) -> Iterator[_Decision]:
    """Yields the decisions of a match whose rules are gone, with the actions that are legal today.

    A replay holds what each seat saw, but not its choices. A move that is illegal now is left out.
    """
    game = registry.get(setup.game)
    if game.sample is None:
        raise BotfrayError(
            f"{replay.source} has earlier rules, and {game.name} cannot list a position's actions "
            "without playing up to it. Install the version of the game that played the match."
        )
    for number, (before, step) in enumerate(pairwise(replay.steps()), 1):
        for seat, action in sorted(step.actions.items()):
            observation = game.messages.observation.FromString(before.frame(seat))
            legal_actions = game.sample(setup, seat, observation, Random(0)).legal_actions(seat)
            if action in legal_actions:
                yield number, seat, observation, legal_actions, action
