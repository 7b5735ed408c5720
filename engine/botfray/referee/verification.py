"""Checks a replay by playing its match again."""

from dataclasses import dataclass

from botfray import registry, wire
from botfray.errors import BotfrayError
from botfray.referee.driver import MatchDriver
from botfray.replays.reader import Replay
from botfray.replays.step import Digest


@dataclass(frozen=True)
class Verdict:
    decisions: int
    rerun: bool  # False if the match had other rules, so that only its digest could be checked


def verify(replay: Replay) -> Verdict:
    """Plays a replay's moves again, and raises `BotfrayError` at the first difference."""
    setup = replay.header.setup
    game = registry.find(setup.game)
    rerun = game is not None and setup.rules_version == game.rules_version
    driver = MatchDriver(registry.setup_from(setup), replay.seed) if rerun else None
    digest = Digest(setup)
    decisions = 0
    for number, step in enumerate(replay.steps()):
        digest.add(step)
        decisions += len(step.actions)
        if driver is None:
            continue
        try:
            expected = (
                driver.advance(step.actions, step.leavers, step.reason) if number else driver.step
            )
        except (ValueError, IndexError) as error:
            raise BotfrayError(
                f"{replay.source} breaks the rules at step {number}: {error}"
            ) from None
        if step != expected:
            raise BotfrayError(
                f"{replay.source} differs from what the rules give at step {number}."
            )
    if driver is not None and driver.state.outcome != wire.outcome_from(replay.ending.outcome):
        raise BotfrayError(f"{replay.source} records a result that its moves do not lead to.")
    if digest.finish(replay.ending.outcome, replay.ending.seed) != replay.ending.digest:
        raise BotfrayError(f"{replay.source} does not match its digest: it was changed or damaged.")
    return Verdict(decisions, rerun)
