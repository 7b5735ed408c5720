"""The settings of a league: its stages, its schedule, its clock and its rules of entry.

These models are the one definition of each setting's type, range and default. The form, the API and
league files are all checked against them.
"""

import unicodedata
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import cache
from itertools import islice
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from botfray import games
from botfray.errors import UsageError
from botfray.referee.limits import Limits

MOST_ENTRANTS = 512
MOST_STAGES = 5
MOST_BASELINES = 10
USUAL_PASS_MARK = 50.0
MAX_NAME_LENGTH = 80
# This is about twice what a house bot needs. One that ran out would abort its match.
LEAST_MEMORY_MB = 128


class Format(StrEnum):
    """How the entrants of a stage are paired."""

    ROUND_ROBIN = "round_robin"
    SWISS = "swiss"
    SINGLE_ELIMINATION = "single_elimination"
    DOUBLE_ELIMINATION = "double_elimination"
    HEATS = "heats"
    GAUNTLET = "gauntlet"


class TieBreak(StrEnum):
    """A way to rank entrants who are level on points."""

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
    """Normalises case and spacing, so that `Round robin` and `round-robin` both work."""
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


FormatName = Annotated[Format, BeforeValidator(_as_word)]
BotName = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=150)]
Percent = Annotated[float, Field(ge=0, le=100)]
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
    "baselines": (Format.GAUNTLET,),
    "pass_marks": (Format.GAUNTLET,),
}
_USUAL_TIE_BREAKS = {
    Format.ROUND_ROBIN: (TieBreak.HEAD_TO_HEAD, TieBreak.SONNEBORN_BERGER, TieBreak.WINS),
    Format.SWISS: (TieBreak.BUCHHOLZ, TieBreak.SONNEBORN_BERGER, TieBreak.WINS),
    Format.HEATS: (TieBreak.WINS, TieBreak.HEAD_TO_HEAD),
}


class Stage(BaseModel):
    """The settings of one stage of a season."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: FormatName
    best_of: int | None = Field(
        None, ge=1, le=1_000, description="Matches in a tie. Null is one rotation of the seats."
    )
    extra_matches: int | None = Field(
        None, ge=0, le=20, description="The most for a level knockout tie. Null is one rotation."
    )
    groups: int = Field(1, ge=1, le=26)
    advance: int | None = Field(None, ge=1, le=512, description="How many go on from each group.")
    minutes_a_round: float = Field(0, ge=0, le=50_000, description="0 plays without a pause.")
    double: bool = Field(False, description="Everyone meets twice.")
    rounds: int | None = Field(None, ge=1, le=100, description="With this, heats play on points.")
    third_place: bool = False
    table_size: int | None = Field(None, ge=3, le=8, description="Sides in a heat.")
    through: int | None = Field(None, ge=1, le=7, description="How many survive a heat.")
    tie_breaks: tuple[TieBreakName, ...] | None = Field(None, max_length=len(TieBreak))
    baselines: tuple[BotName, ...] = Field(
        (), max_length=MOST_BASELINES, description="In a gauntlet, the bots that everyone plays."
    )
    pass_marks: tuple[Percent, ...] = Field(
        (), max_length=MOST_BASELINES, description="The score in percent that passes each baseline."
    )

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
        if self.format == Format.GAUNTLET and not self.baselines:
            why = "a gauntlet needs baselines, such as house/random and house/greedy"
            raise UsageError(why, key=("baselines",))
        if len(set(self.baselines)) < len(self.baselines):
            raise UsageError("one of the baselines is listed twice", key=("baselines",))
        if self.pass_marks and len(self.pass_marks) != len(self.baselines):
            why = f"give a pass mark for each of the {len(self.baselines)} baselines, or none"
            raise UsageError(why, key=("pass_marks",))
        if any(0 < mark <= 1 for mark in self.pass_marks):
            raise UsageError("pass marks are in percent: write 60, not 0.6", key=("pass_marks",))
        return self

    def series_length(self, sides: int) -> int:
        """Returns the number of matches in a tie of this many sides."""
        return self.best_of or sides

    def extra_length(self, sides: int) -> int:
        """Returns how many extra matches a level knockout tie of this many sides may get."""
        return sides if self.extra_matches is None else self.extra_matches

    @property
    def is_knockout(self) -> bool:
        return self.format in BRACKETS or (self.format == Format.HEATS and not self.rounds)

    @property
    def is_gauntlet(self) -> bool:
        return self.format == Format.GAUNTLET

    @property
    def chosen_pass_marks(self) -> tuple[float, ...]:
        return self.pass_marks or (USUAL_PASS_MARK,) * len(self.baselines)

    @property
    def sides(self) -> int:
        """The number of entrants in a full tie."""
        return (self.table_size or 4) if self.format == Format.HEATS else 2

    @property
    def chosen_tie_breaks(self) -> tuple[TieBreak, ...]:
        """The organiser's tie-breaks, or else the format's usual ones. A knockout has none."""
        if self.is_knockout or self.is_gauntlet:
            return ()
        return _USUAL_TIE_BREAKS[self.format] if self.tie_breaks is None else self.tie_breaks

    @property
    def title(self) -> str:
        name = self.format.replace("_", " ")
        if self.format == Format.HEATS:
            name = f"heats of {self.sides}{' on points' if self.rounds else ''}"
        return (f"double {name}" if self.double else name).capitalize()


@cache
def zone_names() -> dict[str, str]:
    """Maps the lower-case name of each IANA time zone to its proper spelling."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime"})}


def known_zone(name: str) -> str:
    """Returns the proper spelling of a time zone's name, or raises ValueError."""
    known = zone_names().get(name.strip().lower().replace(" ", "_"))
    if known is None:
        raise ValueError(f"there is no time zone {name!r}. Use a name like America/New_York")
    return known


def plain_text(text: str) -> str:
    """Returns the text with Unix line endings, or raises ValueError for a control character."""
    if any(unicodedata.category(c) in ("Cc", "Cs") and c not in "\r\n\t" for c in text):
        raise ValueError("it has a control character in it")
    return text.replace("\r\n", "\n")


class Schedule(BaseModel):
    """When a league's seasons start. With no `at`, `cron` or `deadline`, it starts at once."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    at: datetime | None = Field(
        default=None, description="A single start. Without an offset, it is in `timezone`."
    )
    cron: str | None = Field(
        default=None, max_length=200, description="Recurring starts, such as `0 19 * * FRI`."
    )
    deadline: bool = Field(default=False, description="It starts at its contest's deadline.")
    timezone: str = Field(
        default="UTC", max_length=100, description="An IANA name: `America/New_York`."
    )

    _is_a_zone = field_validator("timezone")(known_zone)

    @field_validator("at")
    @classmethod
    def _has_a_plausible_year(cls, at: datetime | None) -> datetime | None:
        if at is not None and not 2000 <= at.year < 2200:
            raise ValueError("the year must be from 2000 to 2199")
        return at

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, text: str | None) -> str | None:
        if text is None:
            return None
        shape = "five fields: minute, hour, day, month and weekday, as in `0 19 * * FRI`"
        if len(text.split()) != 5 or not text.isascii():
            raise ValueError(f"it takes {shape}")
        try:
            if next(CronSim(text, datetime(2000, 1, 1, tzinfo=UTC)), None) is None:
                raise ValueError("no date ever fits it")
        except CronSimError as error:
            raise ValueError(f"{str(error).lower()}. It takes {shape}") from None
        return " ".join(text.split())

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.at and self.cron:
            raise ValueError("give either at (once) or cron (recurring), not both")
        if self.deadline and (self.at or self.cron):
            raise ValueError("a league that starts at the deadline takes neither at nor cron")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def is_at_once(self) -> bool:
        return not (self.at or self.cron or self.deadline)

    def starts(self, after: datetime, count: int) -> list[datetime]:
        """Returns up to `count` starts later than `after`, in UTC.

        A local time that daylight saving skips or repeats gives one start.
        """
        return list(islice((start for start in self._from(after) if start > after), count))

    def next_start(self, after: datetime) -> datetime | None:
        return next(iter(self.starts(after, 1)), None)

    def last_start(self, missed: datetime, until: datetime) -> datetime:
        """Returns the latest start no later than `until`, given the earlier start `missed`."""
        # The search goes back from `until` in doubling spans, so a long outage costs few steps.
        span = timedelta(minutes=1)
        while not (recent := self.next_start(max(missed, until - span))) or recent > until:
            if until - span <= missed:
                return missed
            span *= 2
        return self.last_start(recent, until)

    def _from(self, moment: datetime) -> Iterator[datetime]:
        if self.at:
            yield self.at.replace(tzinfo=self.at.tzinfo or self.zone).astimezone(UTC)
        if self.cron:
            for start in CronSim(self.cron, moment.astimezone(self.zone)):
                yield start.astimezone(UTC)

    def __str__(self) -> str:
        if self.cron:
            return f"{CronSim(self.cron, datetime(2000, 1, 1)).explain()} ({self.timezone})"
        for start in self._from(datetime.min):
            return f"Once, on {start.astimezone(self.zone):%d %B %Y at %H:%M} ({self.timezone})"
        return "At the contest's deadline" if self.deadline else "Once"


class Clock(BaseModel):
    """A league's time control, in seconds. A value that is left out is the game's default."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    bank: float | None = Field(default=None, ge=0.1, le=86_400)
    increment: float | None = Field(default=None, ge=0, le=86_400)


class MatchRules(BaseModel):
    """What a league or a contest plays, and under which limits."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    game: str = Field(max_length=40)
    variant: str = Field("", max_length=40)
    options: dict[str, Any] = Field(default_factory=dict, max_length=50)
    clock: Clock = Clock()
    memory_mb: int | None = Field(
        default=None,
        ge=LEAST_MEMORY_MB,
        le=65_536,
        description="The memory limit of each seat. Null is the ladder's.",
    )

    @property
    def limits(self) -> Limits:
        """The game's limits on a match, with this clock and memory limit."""
        usual = Limits.default_for(games.get(self.game))
        return usual.changed(**self.clock.model_dump(), memory_mb=self.memory_mb)


class LeagueConfig(MatchRules):
    """All the settings of a league. A season keeps those that held when its entry closed."""

    name: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    description: str = Field("", max_length=2_000)
    stages: tuple[Stage, ...] = Field(min_length=1, max_length=MOST_STAGES)
    schedule: Schedule = Schedule()
    entry: Literal["invited", "open"] = "invited"
    entrants_per_owner: int | None = Field(default=None, ge=1, le=MOST_ENTRANTS)
    max_entrants: int | None = Field(default=None, ge=2, le=MOST_ENTRANTS)
    entry_closes_minutes: int = Field(
        0, ge=0, le=50_000, description="How long before each start entry closes."
    )
    no_show_minutes: float = Field(10, ge=0, le=10_080)
    allow_remote: bool = False
    remote_only: bool = Field(
        False, description="No uploaded bot plays, so the clock may be far longer."
    )
    seeding: Literal["ladder", "manual"] = Field(
        "ladder", description="`manual` seeds in the order of `entrants`."
    )
    divisions: int = Field(1, ge=1, le=20)
    promote: int = Field(1, ge=0, le=100, description="How many go up, and down, each season.")
    rated: bool = Field(False, description="For staff: the results count on the ladder.")
    reveal_rounds: bool = Field(
        False, description="Each round is played in secret, until the organiser reveals it."
    )

    _is_plain_text = field_validator("name", "description")(plain_text)

    @field_validator("name")
    @classmethod
    def _is_one_line(cls, name: str) -> str:
        return " ".join(name.split())

    @field_validator("schedule", mode="before")
    @classmethod
    def _null_is_at_once(cls, schedule: Any) -> Any:
        return {} if schedule is None else schedule

    @model_validator(mode="after")
    def _each_stage_fills_the_next(self) -> Self:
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
                why = f"stage {number} needs to say how many advance from each group"
                raise UsageError(why, key=advance)
            elif stage.advance * stage.groups < (needed := 2 * self.stages[number].groups):
                sent = stage.advance * stage.groups
                why = f"stage {number} sends on {sent}, and the next needs {needed}"
                raise UsageError(why, key=advance)
        return self

    @model_validator(mode="after")
    def _secrets_stay_off_the_ladder(self) -> Self:
        if self.rated and (self.reveal_rounds or self.has_gauntlet):
            why = "ratings would give away the matches that a gauntlet or a reveal keeps secret"
            raise UsageError(why, key=("rated",))
        return self

    @property
    def has_gauntlet(self) -> bool:
        return any(stage.is_gauntlet for stage in self.stages)

    @property
    def can_grade(self) -> bool:
        """Whether it is a single gauntlet, in which no entrant's result depends on another's."""
        return len(self.stages) == 1 and self.has_gauntlet

    @property
    def counts_on_ladder(self) -> bool:
        """Whether the league is rated and still uses the ladder's options.

        An upgrade can change the ladder's options after a season has frozen its own.
        """
        variant = games.get(self.game).variant(self.variant)
        usual = {option.name: option.default for option in variant.options} | variant.ladder_options
        return self.rated and self.options.items() <= usual.items()

    @property
    def entry_lead(self) -> timedelta:
        """How long before each start entry closes."""
        return timedelta(minutes=self.entry_closes_minutes)

    @property
    def no_show_wait(self) -> timedelta:
        return timedelta(minutes=self.no_show_minutes)

    @property
    def summary(self) -> str:
        """The stages in words, such as "Swiss, then single elimination"."""
        return ", then ".join(stage.title.lower() for stage in self.stages).capitalize()
