"""Creates a contest, changes its settings, and deletes it.

The form, the API and contest files all send the same keys, which `ContestConfig` defines.
"""

import re
from collections.abc import Mapping
from datetime import UTC, timedelta
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Count, Max, Q
from django.utils import timezone
from pydantic import Field, field_validator, model_validator

from botfray.documents import MAX_DOCUMENT_BYTES, validate
from botfray.errors import BotfrayError, UsageError, concerning
from botfray.rules.setup import Pack
from botfray_arena.accounts.teams import ORGANISERS, add_member
from botfray_arena.accounts.users import lock_undeleted
from botfray_arena.contests.deadlines import Deadline, follow_new_deadline
from botfray_arena.errors import QuotaError, StaleEditError
from botfray_arena.formats.config import MAX_NAME_LENGTH, MatchRules, known_zone, plain_text
from botfray_arena.ladders.epochs import open_contest_ladder
from botfray_arena.leagues.editing import contest_rules
from botfray_arena.leagues.permissions import (
    require_clock_within_caps,
    require_matches_within_caps,
    require_memory_within_cap,
)
from botfray_arena.models import (
    Account,
    Bot,
    Contest,
    DataPack,
    User,
)
from botfray_arena.site_games import offered_game

MAX_TEXT_LENGTH = 20_000


class ContestConfig(MatchRules):
    """All the settings of a contest."""

    slug: str = Field(description="For its address: lower-case letters, digits and hyphens.")
    name: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    description: str = Field("", max_length=MAX_TEXT_LENGTH, description="In Markdown.")
    rules: str = Field("", max_length=MAX_TEXT_LENGTH, description="Members accept them.")
    visibility: Literal["public", "private"] = "private"
    joining: Literal["open", "link", "approval", "roster"] | None = Field(
        None, description="Null is `open` for a public contest, and `roster` for a private one."
    )
    team_size: int = Field(4, ge=1, le=50, description="The most in a team.")
    closes_at: Deadline | None = Field(None, description="Without an offset, in `timezone`.")
    timezone: str = Field("UTC", max_length=100, description="An IANA name: `America/New_York`.")
    hide_ladder_hours: float = Field(0, ge=0, le=10_000, description="Before the deadline.")

    _is_plain_text = field_validator("name", "description", "rules")(plain_text)
    _is_a_zone = field_validator("timezone")(known_zone)

    @field_validator("slug")
    @classmethod
    def _is_a_slug(cls, slug: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", slug) or slug.lower() == "new":
            raise ValueError("use 1 to 40 letters (a to z), digits or hyphens, and not just `new`")
        return slug.lower()

    @field_validator("name")
    @classmethod
    def _is_one_line(cls, name: str) -> str:
        return " ".join(name.split())

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.visibility == "private" and self.joining == "open":
            why = "nobody can find a private contest, so let people in by link, approval or roster"
            raise UsageError(why, key=("joining",))
        if self.closes_at and not 2000 <= self.closes_at.year < 2200:
            raise UsageError("the year must be from 2000 to 2199", key=("closes_at",))
        if self.hide_ladder_hours and not self.closes_at:
            why = "the ladder is hidden before a deadline, and there is none"
            raise UsageError(why, key=("hide_ladder_hours",))
        return self


class ContestRequest(ContestConfig):
    """A contest's settings and data pack."""

    pack: str | None = Field(
        None,
        max_length=MAX_DOCUMENT_BYTES,
        description="The TOML text of your own data pack. In an edit, null keeps the present one.",
    )


def current_settings(contest: Contest) -> dict[str, Any]:
    """Returns a contest's settings in the shape of a request, without its data pack."""
    return {key: getattr(contest, key) for key in ContestConfig.model_fields}


def create_contest(user: User, values: Mapping[str, Any]) -> Contest:
    """Creates a contest, with its ladder, and makes the user its organiser."""
    request, pack = _parse(values, None)
    if request.closes_at and request.closes_at < timezone.now():
        now = timezone.now().astimezone(ZoneInfo(request.timezone))
        why = f"That deadline has passed. In {request.timezone}, it is now {now:%-d %b %Y, %H:%M}."
        raise BotfrayError(why, key=("closes_at",))
    _require_rules_within_caps(user, request, pack)
    try:
        with transaction.atomic():
            lock_undeleted(user)
            _require_room(user)
            contest = _store(Contest(creator=user), request, pack)
            organisers = contest.accounts.create(
                name=f"{contest.slug}.{ORGANISERS}",
                kind=Account.Kind.ORGANISERS,
                title=f"the organisers of {contest.slug}",
            )
            add_member(organisers, user)
            open_contest_ladder(contest)
    except IntegrityError:
        why = f"The slug {request.slug} is not available. Choose another."
        raise BotfrayError(why, key=("slug",)) from None
    return contest


def edit_contest(
    user: User, contest: Contest, changes: Mapping[str, Any], revision: int | None = None
) -> list[str]:
    """Changes the settings that are given, and returns notes for the user.

    A form passes the `revision` that it showed, so that it cannot overwrite a later edit unawares.
    """
    contest.require_organiser(user)
    revision = contest.revision if revision is None else revision
    values = current_settings(contest)
    if changes.get("visibility") == "private" and values["joining"] == "open":
        values["joining"] = None
    if {"game", "variant"} & {
        key for key in values if changes.get(key, values[key]) != values[key]
    }:
        values |= {"variant": "", "options": {}}
    is_same_game = changes.get("game", contest.game) == contest.game
    request, pack = _parse(values | dict(changes), contest.pack if is_same_game else None)
    if request.slug != contest.slug:
        why = "A contest keeps its slug, since its teams' names start with that."
        raise BotfrayError(why, key=("slug",))
    wanted = {key: getattr(request, key) for key in contest_rules(contest)}
    wanted["clock"] = request.clock.model_dump()
    has_new_rules = (wanted, pack and pack.digest) != (contest_rules(contest), contest.pack_id)
    if has_new_rules:
        _require_rules_within_caps(user, request, pack)
    with transaction.atomic():
        contest.lock()
        contest.require_organiser(user)
        if contest.revision != revision:
            raise StaleEditError(
                "Somebody edited the contest just before you. Save again to replace their "
                "changes, or reload the page to see them."
            )
        _require_possible_edit(contest, request)
        was_closed, deadline = contest.is_closed, contest.closes_at
        _store(contest, request, pack)
        if was_closed and not contest.is_closed:
            _require_room(contest.creator, besides=contest)
        notes = _follow_new_rules(contest) if has_new_rules else []
        if contest.closes_at != deadline:
            open_contest_ladder(contest)
            notes += follow_new_deadline(contest)
    return notes


def _parse(
    values: Mapping[str, Any], present_pack: DataPack | None
) -> tuple[ContestRequest, Pack | None]:
    """Checks a request against its game, and writes out every default. It may be slow."""
    request = validate(ContestRequest, dict(values), "Contest")
    with concerning("game"):
        game = offered_game(request.game)
        variant = game.variant(request.variant)
    with concerning("pack"):
        if request.pack is None:
            pack = game.restore_pack(present_pack.json) if present_pack else None
        else:
            text = request.pack.encode(errors="replace")
            pack = game.parse_pack(text, "The data pack") if text else None
    options = variant.ladder_options | request.options
    with concerning("options"):
        setups = [
            game.setup(variant.id, seats=n, options=options, pack=pack) for n in variant.seats
        ]
    if closes_at := request.closes_at:
        closes_at = closes_at.replace(tzinfo=closes_at.tzinfo or ZoneInfo(request.timezone))
    resolved = {
        "game": game.id,
        "variant": variant.id,
        "options": dict(setups[0].options),
        "joining": request.joining or ("open" if request.visibility == "public" else "roster"),
        "closes_at": closes_at and closes_at.astimezone(UTC),
    }
    return request.model_copy(update=resolved), pack


def _require_rules_within_caps(user: User, request: ContestRequest, pack: Pack | None) -> None:
    sides = max(offered_game(request.game).variant(request.variant).side_counts)
    require_clock_within_caps(user, request, "contest")
    require_memory_within_cap(request, "contest")
    require_matches_within_caps(user, request, pack, sides)


def _require_room(user: User, besides: Contest | None = None) -> None:
    """Refuses if the user has made too many contests that are open, or that are a day old."""
    now, most = timezone.now(), settings.BOTFRAY_CONTESTS_AN_ORGANISER
    counts = Q(closes_at=None) | Q(closes_at__gt=now) | Q(created_at__gt=now - timedelta(days=1))
    own = Contest.objects.filter(counts, creator=user).exclude(pk=besides.pk if besides else 0)
    if not user.is_staff and own.count() >= most:
        raise QuotaError(
            f"{user} has {most} contests that are open or new, which is the limit. One stops "
            "counting when its deadline has passed and it is a day old."
        )


def _require_possible_edit(contest: Contest, request: ContestRequest) -> None:
    if (request.game, request.variant) != (contest.game, contest.variant):
        if _has_begun(contest):
            why = f"{contest} has bots or leagues, so it keeps its game and variant."
            raise BotfrayError(why, key=("variant",))
        contest.ladders.all().delete()
    sizes = contest.teams.annotate(size=Count("contest_members"))
    if (largest := sizes.aggregate(most=Max("size"))["most"] or 0) > request.team_size:
        why = f"A team has {largest} members already. Move some of them first."
        raise BotfrayError(why, key=("team_size",))


def _has_begun(contest: Contest) -> bool:
    return _has_bots_or_matches(contest) or contest.leagues.exists()


def _has_bots_or_matches(contest: Contest) -> bool:
    return Bot.objects.filter(owner__contest=contest).exists() or contest.matches.exists()


def _store(contest: Contest, request: ContestRequest, pack: Pack | None) -> Contest:
    for key, value in request.model_dump(exclude={"pack"}).items():
        setattr(contest, key, value)
    contest.pack, contest.ladder_hidden_from = None, None
    if pack:
        contest.pack, _ = DataPack.objects.get_or_create(digest=pack.digest, json=pack.json)
    if request.closes_at and request.hide_ladder_hours:
        contest.ladder_hidden_from = request.closes_at - timedelta(hours=request.hide_ladder_hours)
    contest.revision += 1
    contest.save()
    return contest


def _follow_new_rules(contest: Contest) -> list[str]:
    """Gives the ladder and the leagues' coming seasons the contest's new rules."""
    was_played = contest.ladders.filter(is_current=True, last_paired_at__isnull=False).exists()
    open_contest_ladder(contest, afresh=was_played)
    for league in contest.leagues.order_by("pk"):
        league.lock()
        league.rules, league.pack = league.rules | contest_rules(contest), contest.pack
        league.save(update_fields=["rules", "pack"])
    return ["The rules of its matches have changed, so its ladder starts afresh."] * was_played


@transaction.atomic
def delete_contest(user: User, contest: Contest) -> None:
    """Deletes a contest that nobody has uploaded to, such as one that was made by mistake."""
    contest.lock()
    contest.require_organiser(user)
    for account in contest.accounts.order_by("pk"):
        account.lock()
    if _has_bots_or_matches(contest):
        raise BotfrayError(
            f"{contest} has bots or results, so it cannot be deleted. To end it, set its deadline."
        )
    contest.leagues.all().delete()
    contest.delete()
