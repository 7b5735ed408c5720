"""Steps a match's rules, and makes the messages that tell each seat its part of the match."""

from collections.abc import Mapping, Sequence

from botfray import games, wire
from botfray.referee.clock import longest_match
from botfray.referee.limits import Limits, milliseconds
from botfray.replays.step import Step
from botfray.rules.chance import bot_seed
from botfray.rules.game import GENERAL_MESSAGES
from botfray.rules.outcome import FORFEIT
from botfray.rules.setup import Setup
from botfray.rules.viewers import bit
from botfray.v1 import bot_pb2, match_pb2


class MatchDriver:
    """A match in progress, without any bots. `step` is the latest step for the replay.

    It does no I/O and keeps no time, so the referee, simulation and verification all share it.
    """

    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup = setup
        self.seed = seed
        self.state = games.start(setup, seed)
        self.decisions = 0
        game = games.get(setup.game)
        messages = game.messages
        # The SDK describes an action through a sampled state. Where it cannot, we do.
        self._always_describe = game.sample is None or messages == GENERAL_MESSAGES
        self._observation_url = wire.type_url(messages.observation)
        self._event_url = wire.type_url(messages.event)
        self._action_url = wire.type_url(messages.action)
        self._turn_ids = [0] * setup.seats
        self._unsent_events: list[list[bytes]] = [[] for _ in range(setup.seats)]
        self.step = self._take_step({}, (), "", since=0)

    def advance(
        self, actions: Mapping[int, int], leavers: Sequence[int] = (), reason: str = FORFEIT
    ) -> Step:
        """Applies the actions, forfeits the seats in `leavers`, and returns the new step.

        Actions are applied in order of seat, so it does not matter who answered first.
        """
        mark = self.state.event_mark
        for seat in sorted(actions):
            self.state.apply(seat, actions[seat])
        self.decisions += len(actions)
        if self.state.outcome is not None:
            leavers = ()
        leavers = sorted(seat for seat in leavers if self.state.is_playing(seat))
        if leavers:
            self.state.forfeit(*leavers, reason=reason)
        self.step = self._take_step(actions, leavers, reason if leavers else "", since=mark)
        return self.step

    def start_message(self, seat: int, limits: Limits) -> bot_pb2.PlayResponse:
        return bot_pb2.PlayResponse(
            start=bot_pb2.Start(
                setup=wire.setup_message(self.setup),
                seat=seat,
                limits=limits.message(longest_match(self.setup, limits)),
                bot_seed=bot_seed(self.seed, seat),
            )
        )

    def turn_message(
        self, seat: int, time_left: float, *, described: bool = False
    ) -> bot_pb2.PlayResponse:
        """Returns a seat's next Turn. With `described`, each legal action comes with its text."""
        self._turn_ids[seat] += 1
        response = bot_pb2.PlayResponse()
        turn = response.turn
        turn.id = self._turn_ids[seat]
        turn.time_left_ms = milliseconds(time_left)
        turn.legal_actions.extend(self.state.legal_actions(seat))
        self._add_view(seat, turn)
        if described or self._always_describe:
            for action in turn.legal_actions:
                entry = turn.described_actions.add(
                    action=action, text=self.state.describe(seat, action)
                )
                entry.detail.type_url = self._action_url
                entry.detail.value = self.state.action_detail(seat, action).SerializeToString()
        return response

    def end_message(self, seat: int, faults: Sequence[match_pb2.Fault]) -> bot_pb2.PlayResponse:
        assert self.state.outcome is not None
        response = bot_pb2.PlayResponse(
            end=bot_pb2.End(outcome=wire.outcome_message(self.state.outcome), faults=faults)
        )
        self._add_view(seat, response.end)
        return response

    def _add_view(self, seat: int, message: bot_pb2.Turn | bot_pb2.End) -> None:
        """Puts the seat's observation in a message, with the events that it has yet to be sent."""
        message.observation.type_url = self._observation_url
        message.observation.value = self.step.frame(seat)
        for event in self._unsent_events[seat]:
            message.events.add(type_url=self._event_url, value=event)
        self._unsent_events[seat].clear()

    def _take_step(
        self, actions: Mapping[int, int], leavers: Sequence[int], reason: str, since: int
    ) -> Step:
        events = [
            (audience, event.SerializeToString())
            for audience, event in self.state.tagged_events(since)
        ]
        for seat, unsent in enumerate(self._unsent_events):
            unsent.extend([event for audience, event in events if audience & bit(seat)])
        return Step(dict(actions), list(leavers), reason, events, self.state.frames())
