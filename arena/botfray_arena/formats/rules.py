"""What an organiser chooses for one stage."""

from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from botfray.errors import UsageError


class Format(StrEnum):
    ROUND_ROBIN = "round_robin"
    SWISS = "swiss"
    SINGLE_ELIMINATION = "single_elimination"
    DOUBLE_ELIMINATION = "double_elimination"
    HEATS = "heats"


class TieBreak(StrEnum):
    HEAD_TO_HEAD = "head_to_head"
    BUCHHOLZ = "buchholz"
    BUCHHOLZ_CUT_1 = "buchholz_cut_1"
    SONNEBORN_BERGER = "sonneborn_berger"
    SONNEBORN_BERGER_CUT_1 = "sonneborn_berger_cut_1"
    PROGRESSIVE = "progressive"
    WINS = "wins"

    @property
    def label(self) -> str:
        words = self.replace("sonneborn_berger", "Sonneborn-Berger").replace("buchholz", "Buchholz")
        return words.replace("_", " ")


def _as_word(value: Any) -> Any:
    """Forgives case and spacing: `Round robin` and `round-robin` are `round_robin`."""
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


FormatName = Annotated[Format, BeforeValidator(_as_word)]
TieBreakName = Annotated[TieBreak, BeforeValidator(_as_word)]

BRACKETS = (Format.SINGLE_ELIMINATION, Format.DOUBLE_ELIMINATION)
# The keys that only some formats take.
FORMATS_OF_KEY = {
    "double": (Format.ROUND_ROBIN,),
    "rounds": (Format.SWISS, Format.HEATS),
    "third_place": (Format.SINGLE_ELIMINATION,),
    "table_size": (Format.HEATS,),
    "through": (Format.HEATS,),
    "tie_breaks": (Format.ROUND_ROBIN, Format.SWISS, Format.HEATS),
}
_USUAL_TIE_BREAKS = {
    Format.ROUND_ROBIN: (TieBreak.HEAD_TO_HEAD, TieBreak.SONNEBORN_BERGER, TieBreak.WINS),
    Format.SWISS: (TieBreak.BUCHHOLZ, TieBreak.SONNEBORN_BERGER, TieBreak.WINS),
    Format.HEATS: (TieBreak.WINS, TieBreak.HEAD_TO_HEAD),
}


class Stage(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: FormatName
    best_of: int | None = Field(
        None, ge=1, le=1_000, description="Matches in a tie. Null is one rotation of the seats."
    )
    extra_matches: int | None = Field(
        None, ge=0, le=20, description="At most, for a level knockout tie. Null is one rotation."
    )
    groups: int = Field(1, ge=1, le=26)
    advance: int | None = Field(None, ge=1, le=512, description="From each group, to go on.")
    minutes_a_round: float = Field(0, ge=0, le=50_000, description="0 plays without a pause.")
    double: bool = Field(False, description="Everyone meets twice.")
    rounds: int | None = Field(None, ge=1, le=100, description="With this, heats play on points.")
    third_place: bool = False
    table_size: int | None = Field(None, ge=3, le=8, description="Sides in a heat.")
    through: int | None = Field(None, ge=1, le=7, description="How many survive a heat.")
    tie_breaks: tuple[TieBreakName, ...] | None = Field(None, max_length=len(TieBreak))

    @model_validator(mode="after")
    def _keys_fit_the_format(self) -> Self:
        for key, formats in FORMATS_OF_KEY.items():
            if getattr(self, key) and self.format not in formats:
                why = f"{key} is for {' and '.join(formats)}, not {self.format}"
                raise UsageError(why, key=(key,))
        if self.through and self.rounds:
            why = "heats are either a knockout, with a number through, or rounds on points"
            raise UsageError(why, key=("through",))
        if self.through and self.table_size and self.through >= self.table_size:
            why = f"fewer than the {self.table_size} at a table must go through"
            raise UsageError(why, key=("through",))
        if self.tie_breaks and len(set(self.tie_breaks)) < len(self.tie_breaks):
            raise UsageError("one of the tie-breaks is listed twice", key=("tie_breaks",))
        return self

    def series_length(self, sides: int) -> int:
        """The matches in a tie of this many sides."""
        return self.best_of or sides

    def extra_length(self, sides: int) -> int:
        """The most matches that a level knockout tie of this many sides gets on top."""
        return sides if self.extra_matches is None else self.extra_matches

    @property
    def is_knockout(self) -> bool:
        return self.format in BRACKETS or (self.format == Format.HEATS and not self.rounds)

    @property
    def sides(self) -> int:
        return (self.table_size or 4) if self.format == Format.HEATS else 2

    @property
    def chosen_tie_breaks(self) -> tuple[TieBreak, ...]:
        if self.is_knockout:
            return ()
        return _USUAL_TIE_BREAKS[self.format] if self.tie_breaks is None else self.tie_breaks

    @property
    def title(self) -> str:
        name = self.format.replace("_", " ")
        if self.format == Format.HEATS:
            name = f"heats of {self.sides}{' on points' if self.rounds else ''}"
        return (f"double {name}" if self.double else name).capitalize()
