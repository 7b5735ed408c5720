"""`botfray tune`, which searches the ranges of a bot's parameters and then checks its answer."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from botfray.cli.options import (
    AsJson,
    Bank,
    Fresh,
    Increment,
    Jobs,
    Memory,
    NamedGame,
    Options,
    PackFile,
    Resume,
    Startup,
)
from botfray.comparison.elo import estimate
from botfray.comparison.sprt import MOST_PAIRS, OUTCOMES
from botfray.errors import BotfrayError

if TYPE_CHECKING:
    from botfray.cli.players import NamedBot
    from botfray.cli.runs import Run
    from botfray.comparison.spsa import Range, Spsa

MOST_SEARCH_PAIRS = 100_000
# So many pairs are played from one point. It is fixed, so that --jobs cannot change the answer.
BATCH = 8


def tune(
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="Your bot. With mybot?depth=3, depth stays at 3.")
    ],
    game: NamedGame = None,
    pairs: Annotated[
        int, typer.Option(min=1, max=MOST_SEARCH_PAIRS, help="Pairs of matches for the search.")
    ] = 1_000,
    check_pairs: Annotated[
        int, typer.Option(min=1, max=MOST_PAIRS, help="Pairs for checking its answer.")
    ] = 200,
    jobs: Jobs = None,
    resume: Resume = False,
    seed: Annotated[int | None, typer.Option(help="Repeat a search.")] = None,
    option: Options = None,
    pack: PackFile = None,
    bank: Bank = None,
    increment: Increment = None,
    startup: Startup = None,
    memory: Memory = None,
    fresh: Fresh = False,
    as_json: AsJson = False,
) -> None:
    """Find better values for the [params] of a bot's bot.toml. It changes no file."""
    from botfray import games
    from botfray.bundles.params import as_query
    from botfray.cli.players import game_named_by, split_params
    from botfray.cli.runs import RunConfig, ladder_setup, running
    from botfray.comparison.pairs import NEW, OLD
    from botfray.comparison.spsa import Spsa
    from botfray.referee.limits import Limits

    setup = ladder_setup(game or game_named_by([bot]), option, pack)
    limits = Limits.default_for(games.get(setup.game)).changed(
        bank=bank, increment=increment, startup=startup, memory_mb=memory
    )
    config = RunConfig(
        setup, limits, [bot, bot], ("tune", pairs, check_pairs), seed, jobs, fresh, resume
    )
    with running(config) as run:
        ranges = _ranges_of(bot, run.bots[NEW])
        search = Spsa(ranges, pairs, run.seed)
        _search(run, search, pairs)
        best = search.best()
        counts = _check(run, best, range(pairs, pairs + check_pairs))
    tuned = f"{split_params(bot)[0]}?{as_query({**run.bots[NEW].given, **best})}"
    found, faults = estimate(counts), run.faults[NEW] + run.faults[OLD]
    if as_json:
        about = {"game": setup.game, "variant": setup.variant, "seed": str(run.seed)}
        check = {"pairs": check_pairs, "counts": counts, **found.as_json()}
        answer = {"bot": tuned, "params": best, "pairs": pairs, "faults": faults, "check": check}
        print(json.dumps(about | answer))
        return
    print(f"After {2 * pairs:,} matches of {setup.game}:{setup.variant}:")
    for name, span in ranges.items():
        at_edge = ", and now at the edge of its range" * (best[name] in (span.low, span.high))
        print(f"  {name} = {best[name]}  (it was {span.start}{at_edge})")
    print(f"Against the old values, in {2 * check_pairs:,} matches on fresh seeds: {found}.")
    if faults:
        print(f"The bot forfeited {faults:,} times, and each counted as a loss.")
    if found.low > 0:
        print("They are stronger. To keep them, write them as the defaults in bot.toml.")
    elif found.high < 0:
        print("They are weaker, so keep the old values.")
    else:
        print("That shows no gain. Try more --pairs, or more --check-pairs.")
    print(f'To play with them, name the bot as "{tuned}"')
    print(f"To search again in the same way, add: --seed {run.seed}")


def _ranges_of(name: str, bot: "NamedBot") -> "dict[str, Range]":
    from botfray.comparison.spsa import Range

    declared = bot.program.recipe.params if bot.program else {}
    ranges = {
        key: Range(param.default, param.min, param.max, param.is_whole)
        for key, param in declared.items()
        if param.has_range and key not in bot.given
    }
    if not ranges and any(param.has_range for param in declared.values()):
        raise BotfrayError(
            f"{name} holds every parameter still, so none is left to search. Leave one out of it."
        )
    if not ranges:
        raise BotfrayError(
            f"{name} has no parameter to search. Under [params] in its bot.toml, write a line "
            "such as: depth = { default = 3, min = 1, max = 8 }"
        )
    return ranges


def _search(run: "Run", search: "Spsa", pairs: int) -> None:
    from botfray.comparison.pairs import NEW, OLD, outcome_of

    for start in range(0, pairs, BATCH):
        trials = {number: search.ask() for number in range(start, min(pairs, start + BATCH))}
        fixtures = [
            fixture
            for number, trial in trials.items()
            for fixture in run.pair(NEW, OLD, number, {NEW: trial.plus, OLD: trial.minus})
        ]
        played = run.play(fixtures)
        for trial, first, second in zip(trials.values(), played, played, strict=True):
            search.tell(trial, outcome_of(first, second) / (OUTCOMES - 1))
        done = start + len(trials)
        values = ", ".join(f"{name}={value}" for name, value in search.best().items())
        run.show_progress(done / pairs, f"Pair {done:,} of {pairs:,}: {values}")


def _check(run: "Run", best: Mapping[str, float], numbers: range) -> list[int]:
    """Returns how often each outcome of a pair came up for the best values against the old."""
    from botfray.comparison.pairs import NEW, OLD, outcome_of

    counts = [0] * OUTCOMES
    played = run.play([it for number in numbers for it in run.pair(NEW, OLD, number, {NEW: best})])
    for done, (first, second) in enumerate(zip(played, played, strict=True), 1):
        counts[outcome_of(first, second)] += 1
        status = f"Checking, pair {done:,} of {len(numbers):,}: {estimate(counts)}"
        run.show_progress(done / len(numbers), status)
    return counts
