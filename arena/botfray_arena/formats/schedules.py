"""When a league's seasons start."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from typing import Self
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator


@cache
def zone_names() -> dict[str, str]:
    """By their lower case."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime"})}


class Schedule(BaseModel):
    """With neither `at` nor `cron`, the league starts at once."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    at: datetime | None = Field(
        default=None, description="Once. In `timezone`, if it has no offset."
    )
    cron: str | None = Field(
        default=None, max_length=200, description="Again and again: `0 19 * * FRI`."
    )
    timezone: str = Field(
        default="UTC", max_length=100, description="An IANA name: `America/New_York`."
    )

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        known = zone_names().get(name.strip().lower().replace(" ", "_"))
        if known is None:
            raise ValueError(f"there is no time zone {name!r}. Use a name like America/New_York")
        return known

    @field_validator("at")
    @classmethod
    def _is_in_our_time(cls, at: datetime | None) -> datetime | None:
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
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def is_at_once(self) -> bool:
        return not (self.at or self.cron)

    def starts(self, after: datetime, count: int) -> list[datetime]:
        """In UTC. A set time that the clocks skip or repeat starts once."""
        return list(islice((start for start in self._from(after) if start > after), count))

    def next_start(self, after: datetime) -> datetime | None:
        return next(iter(self.starts(after, 1)), None)

    def last_start(self, missed: datetime, until: datetime) -> datetime:
        """The latest start from `missed`, which is one, to `until`."""
        # Looking back a growing way keeps a long outage of a frequent league cheap.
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
        return "Once"
