"""All that an organiser decides about a league. A season keeps the charter that it began with."""

import unicodedata
from datetime import timedelta
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from botfray import games
from botfray.errors import UsageError
from botfray.referee.limits import Limits
from botfray_arena.formats.rules import Stage
from botfray_arena.formats.schedules import Schedule

MOST_ENTRANTS = 512


class Clock(BaseModel):
    """In seconds. What is left out is the game's default."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    bank: float | None = Field(default=None, ge=0.1, le=86_400)
    increment: float | None = Field(default=None, ge=0, le=86_400)


class Charter(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    name: str = Field(min_length=1, max_length=80)
    description: str = Field("", max_length=2_000)
    game: str = Field(max_length=40)
    variant: str = Field("", max_length=40)
    options: dict[str, Any] = Field(default_factory=dict, max_length=50)
    clock: Clock = Clock()
    stages: tuple[Stage, ...] = Field(min_length=1, max_length=5)
    schedule: Schedule = Schedule()
    entry: Literal["invited", "open"] = "invited"
    entrants_per_owner: int | None = Field(default=None, ge=1, le=MOST_ENTRANTS)
    max_entrants: int | None = Field(default=None, ge=2, le=MOST_ENTRANTS)
    entry_closes_minutes: int = Field(0, ge=0, le=50_000, description="Before each start.")
    no_show_minutes: float = Field(10, ge=0, le=10_080)
    allow_remote: bool = False
    seeding: Literal["ladder", "manual"] = Field("ladder", description="Manual: as listed.")
    divisions: int = Field(1, ge=1, le=20)
    promote: int = Field(1, ge=0, le=100, description="How many go up, and down, each season.")
    rated: bool = Field(False, description="For staff: the results count on the ladder.")

    @field_validator("name", "description")
    @classmethod
    def _is_plain_text(cls, text: str) -> str:
        if any(unicodedata.category(c) in ("Cc", "Cs") and c not in "\r\n\t" for c in text):
            raise ValueError("it has a control character in it")
        return text.replace("\r\n", "\n")

    @field_validator("name")
    @classmethod
    def _is_one_line(cls, name: str) -> str:
        return " ".join(name.split())

    @field_validator("schedule", mode="before")
    @classmethod
    def _null_is_at_once(cls, schedule: Any) -> Any:
        return {} if schedule is None else schedule

    @model_validator(mode="after")
    def _stages_follow_on(self) -> Self:
        for number, stage in enumerate(self.stages, 1):
            groups, advance = (("stages", number - 1, key) for key in ("groups", "advance"))
            if number == len(self.stages):
                if stage.groups > 1:
                    why = "the last stage needs one group, to have one champion"
                    raise UsageError(why, key=groups)
                if stage.advance:
                    why = "the last stage takes no advance, since no stage follows it"
                    raise UsageError(why, key=advance)
            elif not stage.advance:
                why = f"stage {number} needs advance: how many go on from each group"
                raise UsageError(why, key=advance)
            elif stage.advance * stage.groups < (needed := 2 * self.stages[number].groups):
                sent = stage.advance * stage.groups
                why = f"stage {number} sends on {sent}, and the next needs {needed}"
                raise UsageError(why, key=advance)
        return self

    @property
    def limits(self) -> Limits:
        return Limits.default_for(games.get(self.game)).changed(**self.clock.model_dump())

    @property
    def counts_on_ladder(self) -> bool:
        """As `rated`, unless an upgrade has changed the ladder's options since."""
        variant = games.get(self.game).variant(self.variant)
        usual = {option.name: option.default for option in variant.options} | variant.ladder_options
        return self.rated and self.options.items() <= usual.items()

    @property
    def entry_lead(self) -> timedelta:
        return timedelta(minutes=self.entry_closes_minutes)

    @property
    def no_show_wait(self) -> timedelta:
        return timedelta(minutes=self.no_show_minutes)

    @property
    def summary(self) -> str:
        return ", then ".join(stage.title.lower() for stage in self.stages).capitalize()
