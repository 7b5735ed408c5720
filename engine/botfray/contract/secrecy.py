"""Checks that no viewer is shown what the game itself treats as a secret.

A game says what is secret through the audience of each event. So the checks compare matches that
differ only in what a viewer was not told, and require that they look the same to that viewer.
"""

import re
from collections.abc import Hashable, Iterable
from functools import cache
from random import Random

from botfray import wire
from botfray.contract.playouts import match_seed, play_one, positions, require
from botfray.errors import NoSampleError
from botfray.rules.game import Game
from botfray.rules.setup import Setup
from botfray.rules.state import State
from botfray.rules.viewers import EVERYTHING, SPECTATOR, all_but, bit
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.v1 import bot_pb2

OPENINGS = 200
ACTIONS_COMPARED = 4
ACTIONS_DESCRIBED = 50
DEALS = 60
DECISIONS_FOLLOWED = 12


def secrets_are_kept(game: Game, setup: Setup) -> None:
    _seed_is_not_shown(game, setup)
    _openings_hide_the_deal(game, setup)
    _deal_is_not_spelled_out(game, setup)
    _secret_actions_look_alike(game, setup)


def _seed_is_not_shown(game: Game, setup: Setup) -> None:
    seed = match_seed(13)
    state = game.start(setup, seed)
    for viewer in range(SPECTATOR, setup.seats):
        shown = f"{state.text(viewer)} {state.observe(viewer)} {state.events(viewer)}"
        require(
            str(seed) not in shown and f"{seed:x}" not in shown,
            f"{_name(viewer)} is shown the match's seed, which gives away all of its chance.",
        )


def _openings_hide_the_deal(game: Game, setup: Setup) -> None:
    openings = [game.start(setup, match_seed(14, number)) for number in range(OPENINGS)]
    for viewer in range(SPECTATOR, setup.seats):
        _require_same_views(openings, viewer, since=0)
    for seat in range(setup.seats):
        _require_spectators_know_no_more(openings, seat, since=0)


def _deal_is_not_spelled_out(game: Game, setup: Setup) -> None:
    """Looks for the words of others' opening secrets in each view, early in many matches.

    With a large deck no two openings differ only in a secret, so comparing them finds nothing. A
    view could have those words by chance, but then the views of other deals would have them too.
    """
    rng = Random(16)
    states = [game.start(setup, match_seed(16, number)) for number in range(DEALS)]
    secrets = {
        viewer: [_words(_split_events(state, viewer, since=0)[1]) for state in states]
        for viewer in range(SPECTATOR, setup.seats)
    }
    for _ in range(DECISIONS_FOLLOWED):
        live = [number for number, state in enumerate(states) if not state.outcome]
        for viewer, dealt in secrets.items():
            in_every_deal = set.intersection(*dealt)
            hidden = [dealt[n] - in_every_deal - _words(states[n].events(viewer)) for n in live]
            if not any(hidden):
                continue
            shown = [
                _words([states[n].text(viewer), _turn_text(states[n], viewer, 0)]) for n in live
            ]
            in_own_view = all(words <= shown[at] for at, words in enumerate(hidden))
            missed = sum(not words <= shown[at - 1] for at, words in enumerate(hidden))
            require(
                not in_own_view or missed < DEALS // 4,
                f"{_name(viewer)} is shown, in its text or its actions, what others were dealt in "
                "secret. If that has become public, record an event that says so.",
            )
        for number in live:
            play_one(states[number], rng)


def _words(texts: Iterable[object]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(map(str, texts))))


def _choices(state: State, viewer: int) -> tuple[str, ...]:
    actions = state.legal_actions(viewer)[:ACTIONS_DESCRIBED]
    return tuple(state.describe(viewer, action) for action in actions)


def _turn_text(state: State, viewer: int, since: int) -> str:
    """Returns a due seat's `turn.text()`, with the events after the mark `since`. Else it is ""."""
    if viewer not in state.to_act():
        return ""
    match = Match(bot_pb2.Start(seat=viewer, setup=wire.setup_message(state.setup)))
    match.setup = state.setup  # This saves reading the data pack again.
    message = bot_pb2.Turn(legal_actions=state.legal_actions(viewer))
    message.observation.Pack(state.observe(viewer))
    for event in state.events(viewer, since):
        message.events.add().Pack(event)
    for action in message.legal_actions:
        message.described_actions.add(action=action, text=state.describe(viewer, action))
    return Turn(match, message).text()


def _secret_actions_look_alike(game: Game, setup: Setup) -> None:
    rng = Random(15)
    for state in positions(game, setup, 15, share=0.2):
        # The referee applies simultaneous answers together, so all but one seat answer first.
        before = state.clone()
        *others, seat = state.to_act()
        for other in others:
            before.apply(other, rng.choice(state.legal_actions(other)))
        actions = state.legal_actions(seat)
        sequels = []
        for action in rng.sample(actions, min(len(actions), ACTIONS_COMPARED)):
            sequels.append(before.clone())
            sequels[-1].apply(seat, action)
        mark = state.event_mark
        for viewer in set(range(SPECTATOR, setup.seats)) - {seat}:
            hiding = [each for each in sequels if _means_to_hide(each, seat, viewer, mark)]
            _require_same_views(hiding, viewer, mark)
            if viewer != SPECTATOR:
                _require_spectators_know_no_more(sequels, viewer, mark)


def _means_to_hide(state: State, seat: int, viewer: int, since: int) -> bool:
    """Returns whether the events are all that the viewer should learn of the seat's action.

    That is so if it is told something in the action's place, or if its text hides nothing.
    Otherwise the game may mean to show the action's effects through the view alone.
    """
    audiences = [audience for audience, _ in state.tagged_events(since)]
    return all_but(seat) in audiences or state.text(viewer) == state.text(EVERYTHING)


def _require_same_views(states: list[State], viewer: int, since: int) -> None:
    # Most states are compared with no other, so a view is made only when it is needed.
    @cache
    def view(number: int) -> Hashable:
        return _view(states[number], viewer), _turn_text(states[number], viewer, since)

    by_events: dict[Hashable, tuple[tuple[str, ...], int]] = {}
    for number, state in enumerate(states):
        told, withheld = _split_events(state, viewer, since)
        other_withheld, other = by_events.setdefault(told, (withheld, number))
        if withheld != other_withheld:
            secret = min(set(withheld) ^ set(other_withheld), default="")
            require(
                view(number) == view(other),
                f"{_name(viewer)} can tell apart two matches that differ only in others' secrets, "
                f"such as {secret!r}. Keep those out of its text, observation and legal actions. "
                "If what it sees is public, record an event for that.",
            )


def _require_spectators_know_no_more(states: list[State], seat: int, since: int) -> None:
    by_seat_view: dict[Hashable, Hashable] = {}
    for state in states:
        own, public = (
            (_view(state, viewer), str(state.events(viewer, since))) for viewer in (seat, SPECTATOR)
        )
        require(
            by_seat_view.setdefault(own, public) == public,
            f"Spectators see something that seat {seat} does not. They watch live, so they could "
            "pass it on.",
        )


def samples_look_the_same(game: Game, setup: Setup) -> None:
    """A sample has other secrets than the true state, so a view that shows them would differ."""
    if game.sample is None:
        return
    rng = Random(8)
    for state in positions(game, setup, 8, share=0.25):
        for seat in state.to_act():
            try:
                sampled = game.sample(setup, seat, state.observe(seat), rng)
            except NoSampleError:
                return
            for viewer in (seat, SPECTATOR):
                require(
                    _view(sampled, viewer) == _view(state, viewer),
                    f"{_name(viewer)} can tell seat {seat}'s sample from the true state. Either "
                    "`sample` loses something, or its text, observation or actions show a secret.",
                )
            require(
                _turn_text(sampled, seat, sampled.event_mark)
                == _turn_text(state, seat, state.event_mark),
                f"Seat {seat}'s turn.text() is not the same in a sample as in the true state. "
                "Either `sample` loses something, or an action's description shows a secret.",
            )
            action = rng.choice(state.legal_actions(seat))
            require(
                sampled.describe(seat, action) == state.describe(seat, action)
                and sampled.action_detail(seat, action) == state.action_detail(seat, action),
                "An action is described differently in a sample than in the true state.",
            )
            for _ in range(5):
                if not sampled.outcome:
                    play_one(sampled, rng)


def _view(state: State, viewer: int) -> Hashable:
    observation = state.observe(viewer).SerializeToString(deterministic=True)
    return (
        observation,
        state.text(viewer),
        tuple(state.legal_actions(viewer)),
        _choices(state, viewer),
    )


def _split_events(
    state: State, viewer: int, since: int
) -> tuple[tuple[tuple[int, str], ...], tuple[str, ...]]:
    """Returns the events that are no secret from the viewer, and the texts of those that are.

    An event that no seat is told is a note for the replay, so it counts as no secret.
    """
    seats = sum(map(bit, range(state.setup.seats)))
    told, withheld = [], []
    for audience, event in state.tagged_events(since):
        if audience & seats and not audience & bit(viewer):
            withheld.append(event.text)
        else:
            told.append((audience, str(event)))
    return tuple(told), tuple(withheld)


def _name(viewer: int) -> str:
    return "A spectator" if viewer == SPECTATOR else f"Seat {viewer}"
