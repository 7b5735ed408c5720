"""What `compare`, `tournament` and `tune` share: pairs of matches, progress, and resuming."""

import os
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from botfray import games, wire
from botfray.cli.options import options_from
from botfray.cli.players import NamedBot, find_bots
from botfray.cli.result_log import Played, ResultLog, StoppedRun, stopped_runs
from botfray.comparison.pairs import lineups
from botfray.errors import BotfrayError
from botfray.referee.limits import Limits
from botfray.referee.match import MatchResult
from botfray.referee.series import PlannedMatch, SeriesRunner, start_series
from botfray.rules.chance import SEED_LIMIT, seed_or_fresh
from botfray.rules.setup import Setup

_MATCHES_A_LINE = 50  # where there is no terminal to draw a bar on


def ladder_setup(game: str, options: list[str] | None, pack: Path | None) -> Setup:
    """Returns the setup of a GAME[:VARIANT]'s ladder at its smallest table, with some changes."""
    name, _, wanted = game.partition(":")
    rules = games.get(name)
    variant = rules.variant(wanted)
    return rules.setup(
        variant.id,
        seats=variant.seats_for(min(variant.side_counts)),
        options={**variant.ladder_options, **options_from(options)},
        pack=rules.read_pack(pack) if pack else None,
    )


@dataclass(frozen=True)
class RunConfig:
    setup: Setup
    limits: Limits
    bots: Sequence[str]  # as they were typed
    # The command's name, and whatever else decides which matches it plays.
    plan: tuple[object, ...]
    seed: int | None
    jobs: int | None
    fresh: bool
    resume: bool

    @property
    def settings(self) -> object:
        """All that must be the same for a run to be resumed, apart from the bots' own files."""
        setup = wire.setup_message(self.setup).SerializeToString()
        return self.plan, setup, self.limits, list(self.bots), Path.cwd()


class Run:
    """Plays matches between some bots. Those that a stopped run has played are not played again."""

    def __init__(self, config: RunConfig, cleanup: ExitStack) -> None:
        self._config, self._game = config, games.get(config.setup.game)
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        # The last one holds any sides beyond the first two.
        *self.bots, filler = find_bots([*config.bots, self._game.anchor.name], self._game, cleanup)
        self.faults = Counter[int]()  # by the index of the bot
        stopped = self._stopped_run()
        self.seed = stopped.seed if stopped else seed_or_fresh(config.seed)
        self._logged = deque(stopped.results if stopped else [])
        self._count = len(self._logged)
        self._log, self._is_finished = ResultLog(config.settings), False
        self._log.describe(self.seed, self._fingerprints())
        cleanup.callback(self._close_log)
        for played in self._logged:
            self._log.add(played)
        if stopped:
            stopped.forget()
        players = [bot.player for bot in (*self.bots, filler)]
        jobs = config.jobs or _cores()
        self._series: SeriesRunner = start_series(
            config.setup, players, config.limits, jobs, cleanup, fresh=config.fresh
        )
        columns = (
            BarColumn(20),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
        )
        is_drawn = self._console.is_terminal
        bar = Progress(*columns, console=self._console, transient=True, disable=not is_drawn)
        self._bar, self._task = cleanup.enter_context(bar), bar.add_task("Starting", total=1)
        self._shown_at = self._count

    def pair(
        self, first: int, second: int, number: int, params: Mapping[int, wire.Params] | None = None
    ) -> list[PlannedMatch]:
        """Returns two matches between two of the bots, on this run's seed of that `number`."""
        setup, holders = self._config.setup, (first, second, len(self.bots))
        seed = (self.seed + number) % SEED_LIMIT
        return [
            PlannedMatch(tuple(holders[lineup[side]] for side in setup.sides), seed, params or {})
            for lineup in lineups(self._game.variant(setup.variant))
        ]

    def play(self, fixtures: Sequence[PlannedMatch]) -> Iterator[list[int]]:
        """Yields each match's ranks in the planned order, as the first to end are not typical."""
        logged = min(len(self._logged), len(fixtures))
        for fixture in fixtures[:logged]:
            played = self._logged.popleft()
            self.faults.update(fixture.seating[seat] for seat in played.faulty_seats)
            yield played.ranks
        for fixture, result in zip(fixtures[logged:], self._series(fixtures[logged:]), strict=True):
            played = Played(list(result.outcome.ranks), [fault.seat for fault in result.faults])
            self._log.add(played)
            self._count += 1
            self._note_faults(fixture, result)
            yield played.ranks

    def show_progress(self, share: float, status: str) -> None:
        self._bar.update(self._task, completed=share, description=status)
        if not self._console.is_terminal and self._count >= self._shown_at + _MATCHES_A_LINE:
            self._shown_at = self._count
            self._console.out(status)

    def finish(self) -> None:
        """Says that the command has all that it needs, so that there is nothing to resume."""
        self._is_finished = True

    def _stopped_run(self) -> StoppedRun | None:
        config = self._config
        runs = [run for run in stopped_runs(config.settings) if config.seed in (None, run.seed)]
        if not (runs or config.resume):
            return None
        now = self._fingerprints()
        same = [run for run in runs if run.fingerprints == now]
        longest = max(same or runs, key=lambda run: len(run.results), default=None)
        if not config.resume:
            if same and longest:
                self._console.out(
                    f"This starts afresh. With --resume, it would go on from a run that was "
                    f"stopped after match {len(longest.results):,}."
                )
            return None
        if longest is None:
            raise BotfrayError(
                "There is nothing to resume. Give the same bots and options as in the run that "
                "was stopped, from the same folder."
            )
        if changed := [bot for bot in now if now[bot] != longest.fingerprints.get(bot)]:
            raise BotfrayError(
                f"Cannot resume, since {changed[0]} has changed. Leave out --resume to start again."
            )
        self._console.out(f"Going on after match {len(longest.results):,}.")
        return longest

    def _fingerprints(self) -> dict[str, str]:
        return dict(zip(self._config.bots, map(NamedBot.fingerprint, self.bots), strict=True))

    def _close_log(self) -> None:
        if keep := self._count > 0 and not self._is_finished:
            # A bot may have written files of its own meanwhile, and that is no change of it.
            with suppress(OSError, BotfrayError):
                self._log.describe(self.seed, self._fingerprints())
            self._console.out("To go on, run the same command with --resume.")
        self._log.close(keep=keep)

    def _note_faults(self, fixture: PlannedMatch, result: MatchResult) -> None:
        """Counts faults and prints each bot's first, since beating a broken bot proves nothing."""
        for fault in result.faults:
            bot = fixture.seating[fault.seat]
            self.faults[bot] += 1
            if self.faults[bot] == 1 and bot < len(self.bots):
                self._console.out(
                    f"{self._config.bots[bot]} forfeits in seat {fault.seat} with seed "
                    f"{fixture.seed}, {fault.kind}: {fault.detail}\n"
                    f"{result.journals[fault.seat].tail()}".rstrip()
                )


@contextmanager
def running(config: RunConfig) -> Iterator[Run]:
    """Yields a run. It can be resumed if the block is left by an exception, such as Ctrl-C."""
    with ExitStack() as cleanup:
        run = Run(config, cleanup)
        yield run
        run.finish()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
