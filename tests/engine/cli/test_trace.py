"""`botfray trace`, read as the author of a port would read it."""

import json
import shlex
from itertools import groupby

import pytest

from botfray import games
from botfray.rules.chance import Stream
from botfray.sdk.json_lines import fields_of
from tests.rigs.commands import botfray, output_of, refusal_of
from tests.rigs.manual import example


def traced(*arguments):
    records = map(json.loads, output_of(botfray("trace", *arguments)).splitlines())
    return [list(match) for _, match in groupby(records, lambda record: record["match"])]


def require_effects(record, state, mark, streams, seed):
    assert record["position"] == fields_of(state.observe(games.EVERYTHING))
    for seat in range(state.setup.seats):
        seen = [each["event"] for each in record["events"] if seat in each["seen_by"]]
        assert seen == [fields_of(event) for event in state.events(seat, mark)]
    # A draw that was left out or added would put its stream out of step.
    for draw in record["chance"]:
        stream = streams.setdefault(draw["stream"], Stream.of(seed, draw["stream"]))
        assert stream.below(draw["below"]) == draw["value"]


@pytest.mark.parametrize(
    ("game", "options", "purposes"),
    [
        ("tech", {}, set()),
        ("tactigonium", {"random_opening": True}, {"opening"}),
        ("tactical-tech", {"round_limit": 10}, {"deck"}),
        ("tag-raid", {}, {"dice", "shuffles"}),
    ],
)
def test_trace_agrees_with_the_rules_at_every_step(game, options, purposes):
    flags = [f"--option={name}={str(value).lower()}" for name, value in options.items()]
    ((start, *decisions, end),) = traced(game, "--seed", 5, *flags)
    assert (start["type"], start["seed"], start["setup"]["game"]) == ("start", "5", game)
    state, streams = games.new(game, seed=5, **options), {}
    require_effects(start, state, 0, streams, 5)
    for record in decisions:
        seat, action, mark = record["seat"], record["action"], state.event_mark
        assert (record["type"], tuple(record["to_act"])) == ("decision", state.to_act())
        assert record["legal_actions"] == state.legal_actions(seat)
        assert record["observation"] == fields_of(state.observe(seat))
        assert record["text"] == state.describe(seat, action)
        assert record["detail"] == fields_of(state.action_detail(seat, action))
        state.apply(seat, action)
        require_effects(record, state, mark, streams, 5)
    assert (end["type"], tuple(end["outcome"]["ranks"])) == ("end", state.outcome.ranks)
    assert purposes <= streams.keys()


def test_manuals_command_gives_matches_that_each_repeat_from_their_own_seed():
    command = shlex.split(example("rules-in-any-language.md", "sh").partition(">")[0])
    matches = traced(*command[2:])
    assert [match[0]["seed"] for match in matches] == [str(seed) for seed in range(1, 21)]
    (again,) = traced("tech:duel", "--seed", 20)
    assert [record | {"match": 19} for record in again] == matches[19]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["tech:duel", "--seats", 3], "takes 2 seats"), (["tech", "--seed", -1], "A seed is")],
)
def test_bad_usage_is_refused_in_one_line(arguments, words):
    assert words in refusal_of(botfray("trace", *arguments), 2)
