"""Tells a person how their match ended."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from botfray.referee.faults import Fault
from botfray.rules.outcome import RESIGNATION, Outcome

_PLACES = {2: "second", 3: "third", 4: "fourth"}


def ending_json(
    sides: Sequence[int], seat: int, outcome: Outcome, faults: Sequence[Fault]
) -> dict[str, Any]:
    """Returns the ending as static/play.js takes it. The game's board adds the deciding figures."""
    rank = outcome.ranks[seat]
    level = {side for side, other in zip(sides, outcome.ranks, strict=True) if other == rank}
    if rank == 1:
        text = "You win!" if len(level) == 1 else "It is a draw."
    elif len(set(sides)) > 2:
        text = f"You come {_PLACES[rank]}."
    else:
        text = "You resigned." if outcome.reason == RESIGNATION else "You lose."
    causes = [fault.detail.replace("The player", "You") for fault in faults]
    return {"text": " ".join([text, *causes]), "outcome": asdict(outcome)}
