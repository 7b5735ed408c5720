"""Prints what happened in local matches."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from botfray.referee.marks import Mark
from botfray.referee.match import MatchResult
from botfray.results import headline, share_of_points
from botfray.rules.setup import Setup


def print_json(setup: Setup, seed: int, names: Sequence[str], result: MatchResult) -> None:
    line = {
        "game": setup.game,
        "variant": setup.variant,
        "seed": str(seed),
        "players": [{"name": name} for name in names],
        "ranks": result.outcome.ranks,
        "scores": result.outcome.scores,
        "reason": result.outcome.reason,
        "decisions": result.decisions,
        "faults": [asdict(fault) for fault in result.faults],
    }
    print(json.dumps(line), flush=True)


def print_match(setup: Setup, seed: int, names: Sequence[str], result: MatchResult) -> None:
    outcome = result.outcome
    print(f"{result.board}\n")
    print(f"{_verdict(setup, names, result)}.")
    for seat, name in enumerate(names):
        print(
            f"  Seat {seat}  {name:<{max(map(len, names))}}  rank {outcome.ranks[seat]}, "
            f"score {outcome.scores[seat]}, {result.seat_decisions[seat]} decisions "
            f"in {result.charged[seat]:.2f} s"
        )
    _print_faults(names, result)
    print(f"To play it again, add: --seed {seed}")


def print_line(
    number: int, setup: Setup, seed: int, names: Sequence[str], result: MatchResult
) -> None:
    verdict = _verdict(setup, names, result)
    print(f"{number}. {' v '.join(names)}: {verdict}, seed {seed}", flush=True)
    _print_faults(names, result)


def _verdict(setup: Setup, names: Sequence[str], result: MatchResult) -> str:
    outcome = result.outcome
    return headline(
        names, setup.sides, outcome.ranks, outcome.reason, game=setup.game, scores=outcome.scores
    )


def _print_faults(names: Sequence[str], result: MatchResult) -> None:
    for fault in result.faults:
        print(f"  Seat {fault.seat} ({names[fault.seat]}) forfeits, {fault.kind}: {fault.detail}")


def print_logs(names: Sequence[str], result: MatchResult, *, everything: bool) -> None:
    """Prints the bots' output to standard error: `everything`, or the end of a faulty bot's log."""
    faulty = {fault.seat for fault in result.faults}
    for seat, journal in enumerate(result.journals):
        if everything:
            notes = [(step, f"[note at step {step}] {text}\n") for step, text in journal.notes]
            marks = [(step, _marks_line(step, each)) for step, each in journal.marks]
            entries = sorted(journal.log + notes + marks, key=lambda entry: entry[0])
            text = "".join(text for _, text in entries).rstrip()
        else:
            text = journal.tail() if seat in faulty else ""
        if text:
            print(f"--- Seat {seat} ({names[seat]}) printed:\n{text}\n---", file=sys.stderr)


def _marks_line(step: int, marks: Sequence[Mark]) -> str:
    words = (" ".join(filter(None, (it["place"], it["label"], it["colour"]))) for it in marks)
    return f"[marks at step {step}] {'; '.join(words)}\n"


class SeriesScore:
    """Counts each player's results in a series, and prints them as a table at its end."""

    def __init__(self, setup: Setup, names: Sequence[str]) -> None:
        self._sides = setup.sides
        self._names = names
        self._counts = [Counter[str]() for _ in names]
        self._points = [0.0] * len(names)

    def add(self, seating: Sequence[int], result: MatchResult) -> None:
        ranks = result.outcome.ranks
        shared = len({side for side, rank in zip(self._sides, ranks, strict=True) if rank == 1}) > 1
        for player, counts in enumerate(self._counts):
            seat = seating.index(player)
            counts["Lost" if ranks[seat] > 1 else "Drawn" if shared else "Won"] += 1
            counts["Faults"] += sum(seating[fault.seat] == player for fault in result.faults)
            self._points[player] += share_of_points(ranks, self._sides, seat)

    def print(self) -> None:
        columns = ("Won", "Drawn", "Lost", "Faults")
        width = max(map(len, self._names))
        print(f"\n{'':<{width}}{''.join(f'{column:>8}' for column in (*columns, 'Score'))}")
        for name, counts, points in zip(self._names, self._counts, self._points, strict=True):
            cells = "".join(f"{counts[column]:>8}" for column in columns)
            print(f"{name:<{width}}{cells}{points / (counts.total() - counts['Faults']):>8.1%}")
