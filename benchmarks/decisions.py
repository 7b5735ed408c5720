"""Decisions a second through the referee, beside a bare gRPC ping-pong, interleaved in one run.

Random bots, with clocks, observations and the replay being recorded. Start-up is left out.

Usage: python benchmarks/decisions.py [GAME[:VARIANT]...]
"""

import sys
from itertools import count
from statistics import fmean, median

from botfray import games
from botfray.referee.limits import Limits
from botfray.referee.match import play_match
from botfray.referee.players import house_player
from botfray.referee.table import Table
from botfray.rules.game import RANDOM_BOT
from botfray.rules.setup import Setup

ROUNDS = 9
DECISIONS_A_ROUND = 1_000


def mean_turn_bytes(setup: Setup) -> int:
    table, sizes = Table(setup, 0), []
    while due := table.state.to_act():
        turns = {seat: table.turn_message(seat, 1) for seat in due}
        sizes += [turn.ByteSize() for turn in turns.values()]
        table.advance(
            {
                s: t.turn.legal_actions[len(sizes) % len(t.turn.legal_actions)]
                for s, t in turns.items()
            }
        )
    return round(fmean(sizes))


def row(setup: Setup) -> str:
    # Here, so that gRPC is first imported with Botfray's settings.
    from ping_pong import round_trips_a_second

    players = [house_player("random", RANDOM_BOT)] * setup.seats
    limits, size = Limits.default_for(games.get(setup.game)), mean_turn_bytes(setup)
    seeds, pairs, replay_sizes = count(), [], []
    for _ in range(ROUNDS):
        decisions, seconds = 0, 0.0
        while decisions < DECISIONS_A_ROUND:
            result = play_match(setup, players, next(seeds), limits)
            assert not result.faults
            decisions, seconds = decisions + result.decisions, seconds + result.seconds
            replay_sizes.append(len(result.replay))
        pairs.append((decisions / seconds, round_trips_a_second(size, DECISIONS_A_ROUND)))
    ours, bare = (median(column) for column in zip(*pairs, strict=True))
    ratio = median(mine / theirs for mine, theirs in pairs)
    return (
        f"| `{setup.game}:{setup.variant}` | {size} B | {ours:,.0f} | {bare:,.0f} | {ratio:.2f} "
        f"| {fmean(replay_sizes) / 1000:.0f} KB |"
    )


def main() -> None:
    print("| Game | Mean turn | Decisions a second | Bare round trips | Ratio | Mean replay |")
    print("|---|---|---|---|---|---|")
    for wanted in sys.argv[1:] or games.IDS:
        name, _, variant = wanted.partition(":")
        print(row(games.get(name).setup(variant)), flush=True)


if __name__ == "__main__":
    main()
