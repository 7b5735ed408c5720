"""Records every step of random matches, so that an author can check a port of the rules.

docs/rules-in-any-language.md describes the records.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Any
from unittest.mock import patch

from botfray import compiled, games, wire
from botfray.errors import BotfrayError
from botfray.rules.chance import SEED_LIMIT, Stream, derive_seed
from botfray.rules.setup import Setup
from botfray.rules.viewers import EVERYTHING, bit
from botfray.sdk.json_lines import fields_of

Record = dict[str, Any]


def trace(setup: Setup, seed: int, matches: int) -> Iterator[Record]:
    """Yields the records of matches whose seeds count up from `seed`.

    It needs the rules in plain Python, since nothing can listen to the compiled ones' draws.
    """
    if compiled.why_plain() is None:
        raise BotfrayError(f"A trace needs the rules in plain Python. Set {compiled.SWITCH}=0.")
    for number in range(matches):
        with _recording_draws() as draws:
            for record in _match_records(setup, (seed + number) % SEED_LIMIT, draws):
                yield {"type": record["type"], "match": number} | record


def _match_records(setup: Setup, seed: int, draws: list[Record]) -> Iterator[Record]:
    rng = Random(derive_seed(seed, "trace"))
    state = games.start(setup, seed)

    def effects(since: int) -> Record:
        events = [
            {
                "seen_by": [seat for seat in range(setup.seats) if audience & bit(seat)],
                "event": fields_of(event),
            }
            for audience, event in state.tagged_events(since)
        ]
        chance, draws[:] = draws.copy(), []
        position = fields_of(state.observe(EVERYTHING))
        return {"chance": chance, "events": events, "position": position}

    opening = {"type": "start", "seed": str(seed), "setup": fields_of(wire.setup_message(setup))}
    yield opening | effects(since=0)
    while due := state.to_act():
        seat, mark = due[0], state.event_mark
        action = rng.choice(actions := state.legal_actions(seat))
        decision = {
            "type": "decision",
            "to_act": due,
            "seat": seat,
            "observation": fields_of(state.observe(seat)),
            "legal_actions": actions,
            "action": action,
            "text": state.describe(seat, action),
            "detail": fields_of(state.action_detail(seat, action)),
        }
        state.apply(seat, action)
        yield decision | effects(since=mark)
    assert state.outcome is not None
    yield {"type": "end", "outcome": fields_of(wire.outcome_message(state.outcome))}


@contextmanager
def _recording_draws() -> Iterator[list[Record]]:
    """Yields a list that gains each number drawn from a `Stream`, as all chance is."""
    draws: list[Record] = []
    purposes: dict[bytes, str] = {}
    plain_of, plain_below = Stream.of, Stream.below

    def of(seed: int, purpose: str) -> Stream:
        stream = plain_of(seed, purpose)
        purposes[stream._key] = purpose
        return stream

    def below(stream: Stream, limit: int) -> int:
        value = plain_below(stream, limit)
        draws.append({"stream": purposes.get(stream._key, ""), "below": limit, "value": value})
        return value

    with patch.object(Stream, "of", staticmethod(of)), patch.object(Stream, "below", below):
        yield draws
