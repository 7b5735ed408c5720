"""Plays `search` against `greedy` in this process, in pairs of matches with the seats swapped.

Usage: python benchmarks/search.py GAME[:VARIANT]... [--pairs N] [--effort X] [--seed N]
"""

import argparse
import time
from pkgutil import resolve_name

from botfray import games
from botfray.comparison.elo import estimate, expected_score
from botfray.comparison.pairs import NEW, lineups, outcome_of
from botfray.comparison.sprt import OUTCOMES
from botfray.referee.simulation import simulate
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn


class Timed(Bot):
    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.seconds = 0.0

    def start(self, match: Match) -> None:
        self.bot.start(match)

    def act(self, turn: Turn) -> int:
        began = time.process_time()
        action = self.bot.act(turn)
        self.seconds += time.process_time() - began
        return action


def row(name: str, seeds: range, effort: float) -> str:
    game = games.get(name.partition(":")[0])
    variant = game.variant(name.partition(":")[2])
    setup = game.setup(variant.id, seats=variant.seats_for(2), options=variant.ladder_options)
    search, greedy = (resolve_name(game.house_bot(bot).target) for bot in ("search", "greedy"))
    counts, seconds = [0] * OUTCOMES, [0.0, 0.0]
    for seed in seeds:
        ranks = []
        for lineup in lineups(variant):
            roles = [lineup[side] for side in setup.sides]
            bots = [Timed(search(effort) if role == NEW else greedy()) for role in roles]
            outcome = simulate(setup, bots, seed).state.outcome
            assert outcome is not None
            ranks.append(outcome.ranks)
            for role, bot in zip(roles, bots, strict=True):
                seconds[role] += bot.seconds
        counts[outcome_of(*ranks)] += 1
    found = estimate(counts)
    return (
        f"| `{game.id}:{variant.id}` | {2 * len(seeds)} | {found.score:.1%} "
        f"| {expected_score(found.low):.0%} to {expected_score(found.high):.0%} "
        f"| {seconds[0] / seconds[1]:.1f} | {seconds[0] / (len(seeds) * setup.seats):.2f} s |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+", metavar="GAME[:VARIANT]")
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--effort", type=float, default=1, help="0 plays the guide's hunches")
    parser.add_argument("--seed", type=int, default=0, help="of the first pair")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.pairs)
    print("| Game | Matches | Score | 95% interval | CPU over `greedy`'s | CPU a seat |")
    print("|---|---|---|---|---|---|")
    for name in arguments.games:
        print(row(name, seeds, arguments.effort), flush=True)


if __name__ == "__main__":
    main()
