"""How a match ended: who is ahead of whom, and why."""

from dataclasses import dataclass
from typing import Final

FORFEIT: Final = "forfeit"
RESIGNATION: Final = "resignation"
MAX_REASON_LENGTH: Final = 60


@dataclass(frozen=True)
class Outcome:
    """A match's result, by seat. The best rank is 1, and partners and level sides share one."""

    ranks: tuple[int, ...]
    scores: tuple[int, ...]
    reason: str

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats ranked first. Empty in a draw between all sides."""
        if max(self.ranks) == 1:
            return ()
        return tuple(seat for seat, rank in enumerate(self.ranks) if rank == 1)
