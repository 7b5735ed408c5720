"""Creates a league and changes its settings, for the form, the API and league files alike.

What was sent is parsed before any transaction opens, and then applied in one, so a refusal leaves
nothing behind.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from math import ceil
from typing import Any

from django.db import transaction
from django.utils import timezone
from pydantic import Field

from botfray.documents import MAX_DOCUMENT_BYTES, validate
from botfray.errors import BotfrayError, concerning
from botfray.rules.game import Variant, as_id
from botfray.rules.setup import Pack
from botfray_arena.accounts.teams import find_contest
from botfray_arena.bots.versions import find_bot
from botfray_arena.errors import NotAllowedError, StaleEditError
from botfray_arena.formats.config import MOST_ENTRANTS, Format, LeagueConfig, Stage
from botfray_arena.formats.gauntlet import USUAL_MATCHES
from botfray_arena.formats.stages import most_season_matches
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.contestants import enter_teams, expected_teams
from botfray_arena.leagues.entrants import (
    add_and_order_entrants,
    require_eligible,
    require_enough_entrants,
    require_field_within_limits,
)
from botfray_arena.leagues.permissions import (
    lock_as_organiser,
    may_make_rated,
    most_entrants,
    require_clock_within_caps,
    require_gap_between_starts,
    require_matches_within_caps,
    require_memory_within_cap,
    require_organiser,
    require_room_for_league,
    require_room_for_max_entrants,
)
from botfray_arena.leagues.play import advance_season
from botfray_arena.leagues.scheduling import reschedule, upcoming_starts
from botfray_arena.leagues.seasons import open_season
from botfray_arena.models import Account, Contest, DataPack, Entrant, League, User
from botfray_arena.site_games import offered_game

# The settings that bear on how many matches a season has, or on how long one takes.
_SIZE_KEYS = ("variant", "options", "clock", "stages", "max_entrants", "divisions", "remote_only")
# The settings that bear on which bots may play.
_ELIGIBILITY_KEYS = ("variant", "allow_remote", "remote_only")
# What the log and the form's warning call the settings whose keys are not plain words.
_WORDS_OF_KEY = {
    "memory_mb": "memory limit",
    "entrants_per_owner": "most entrants for each owner",
    "max_entrants": "most entrants in all",
    "entry_closes_minutes": "entry deadline",
    "no_show_minutes": "no-show wait",
    "allow_remote": "remote bots",
    "remote_only": "remote bots only",
    "promote": "number promoted",
    "reveal_rounds": "revealing of rounds",
}


class LeagueRequest(LeagueConfig):
    """A league's settings, entrants and data pack.

    If it has a single stage, that stage's keys may stand at the top level.
    """

    contest: str | None = Field(
        None, max_length=100, description="The slug of its contest, which then sets the game."
    )
    entrants: list[str] = Field([], max_length=MOST_ENTRANTS, description="owner/name")
    pack: str | None = Field(
        None,
        max_length=MAX_DOCUMENT_BYTES,
        description="The TOML text of your own data pack. In an edit, null keeps the present one.",
    )


@dataclass(frozen=True)
class ParsedLeague:
    """A request that has been checked against its game."""

    config: LeagueConfig
    entrants: list[str]
    pack: Pack | None
    contest: Contest | None = None


@dataclass(frozen=True)
class Preview:
    """What creating or editing a league would lead to."""

    config: LeagueConfig
    starts: list[datetime]  # empty for a league that starts at once
    entrants: int
    most_entrants: int  # with open entry, as many as have room; otherwise `entrants`
    most_matches: int
    notes: list[str]


def current_settings(league: League) -> dict[str, Any]:
    """Returns the settings from which an edit starts, whether by the form or by the API.

    A tie length that is the default is None again, so that it follows a change of `table_size`.
    The entrants and the data pack are left out, since an edit that omits them keeps them.
    """
    config, stages = league.config, []
    variant = offered_game(config.game).variant(config.variant)
    for stage in config.stages:
        blanks = dict.fromkeys(("best_of", "extra_matches"))
        usual = _with_rotations(stage.model_copy(update=blanks), variant)
        defaults = {key: None for key in blanks if getattr(stage, key) == getattr(usual, key)}
        stages.append(stage.model_dump(mode="json") | defaults)
    return config.model_dump(mode="json") | {"stages": stages}


def create_league(user: User, values: Mapping[str, Any]) -> League:
    """Creates a league. If it has no schedule, its first season starts at once."""
    parsed = _parse_and_check(user, values)
    with transaction.atomic():
        league = _create(user, parsed)
        if league.config.schedule.is_at_once:
            advance_season(open_season(league, user))
    return league


def edit_league(
    user: User, league: League, values: Mapping[str, Any], revision: str = ""
) -> list[str]:
    """Replaces a league's settings, and returns notes for the user.

    Seasons whose entry has closed keep theirs. A form passes the `revision` of the league that it
    showed, so that it cannot overwrite a later edit unawares.
    """
    with _editing(user, league, lambda: values) as parsed:
        return _edit(user, league, parsed, revision)


def amend_league(user: User, league: League, changes: Mapping[str, Any]) -> list[str]:
    """Edits a league as `edit_league` does, but keeps the settings that are not in `changes`."""

    def amended() -> Mapping[str, Any]:
        values = current_settings(league)
        if "stages" not in changes and changes.keys() & Stage.model_fields.keys():
            stages = values.pop("stages")
            if "format" not in changes:
                values |= stages[0] if len(stages) == 1 else {"stages": stages}
        return values | dict(changes)

    with _editing(user, league, amended) as parsed:
        return _edit(user, league, parsed)


def preview_league(user: User, values: Mapping[str, Any], league: League | None = None) -> Preview:
    """Returns what creating a league, or editing `league`, would lead to, and saves nothing.

    It makes the change and rolls it back, so that it meets every refusal that saving would.
    """
    if league is None:
        parsed = _parse_and_check(user, values)
        with transaction.atomic():
            return _preview_and_undo(_create(user, parsed), [])
    league = League.objects.get(pk=league.pk)
    with _editing(user, league, lambda: values) as parsed:
        return _preview_and_undo(league, _edit(user, league, parsed))


def _parse_and_check(
    user: User, values: Mapping[str, Any], league: League | None = None
) -> ParsedLeague:
    """Parses a request, and checks that the user may have those settings.

    Parsing a pack and working through a schedule are slow, so no transaction may be open.
    """
    if contest := _contest_for(user, values, league):
        parsed = replace(parse_league(_in_contest(values, contest), contest.pack), contest=contest)
    else:
        parsed = parse_league(values, league.pack if league else None)
        require_clock_within_caps(user, parsed.config)
    if parsed.config.rated and not may_make_rated(user):
        why = "Only staff can make a league rated, or change one that stays rated."
        raise NotAllowedError(why, key=("rated",))
    require_gap_between_starts(user, parsed.config)
    return parsed


def _contest_for(user: User, values: Mapping[str, Any], league: League | None) -> Contest | None:
    """Returns the contest of a new or an edited league, if it has one and the user runs that."""
    slug = values.get("contest")
    with concerning("contest"):
        named = find_contest(user, slug) if slug and isinstance(slug, str) else None
    if league:
        if named and named != league.contest:
            raise BotfrayError("A league cannot move to another contest.", key=("contest",))
        return league.contest
    if named and not named.is_run_by(user):
        raise NotAllowedError(f"Only an organiser of {named} can give it a league.")
    return named


def contest_rules(contest: Contest) -> dict[str, Any]:
    """Returns the settings that a contest's leagues take from it."""
    keys = ("game", "variant", "options", "clock", "memory_mb")
    return {key: getattr(contest, key) for key in keys}


def _in_contest(values: Mapping[str, Any], contest: Contest) -> dict[str, Any]:
    """Returns a request with its contest's rules. One that asks for others is refused."""

    def agrees(given: object, own: object) -> bool:
        if isinstance(given, dict) and isinstance(own, dict):
            return all(each is None or own.get(key) == each for key, each in given.items())
        return not given or own == (as_id(given) if isinstance(given, str) else given)

    fixed = contest_rules(contest) | {"entry": "invited"}
    fixed |= dict.fromkeys(("allow_remote", "remote_only", "rated"), False)
    fixed |= dict.fromkeys(("pack", "max_entrants", "entrants_per_owner"))
    for key, own in fixed.items():
        if not agrees(values.get(key), own):
            why = "A contest's league has the contest's game, rules and teams, so leave this out."
            raise BotfrayError(f"League: {key}: {why}", key=(key,), reason=why)
    return {**values, **fixed}


@contextmanager
def _editing(
    user: User, league: League, values: Callable[[], Mapping[str, Any]]
) -> Iterator[ParsedLeague]:
    """Parses an edit, then locks the league and yields the result.

    If another edit was saved in between, it starts again, so that neither is lost.
    """
    require_organiser(user, league)
    while True:
        league.reload()
        basis = (league.rules, league.pack_id)
        parsed = _parse_and_check(user, values(), league)
        with transaction.atomic():
            lock_as_organiser(user, league)
            if (league.rules, league.pack_id) == basis:
                yield parsed
                return


def _edit(user: User, league: League, parsed: ParsedLeague, revision: str = "") -> list[str]:
    """Applies an edit to a locked league, logs what changed, and returns notes for the user."""
    before, pack, is_stale = league.config, league.pack_id, revision not in ("", league.revision)
    order = list(league.entrants.values_list("pk", flat=True))
    if parsed.config.game != before.game:
        raise BotfrayError(f"{league} is a {before.game} league. Make a new one for another game.")
    changed = [key for key, value in parsed.config if value != getattr(before, key)]
    if (parsed.pack.digest if parsed.pack else None) != pack:
        changed.append("data pack")
    notes = _apply(user, league, parsed, before)
    if list(league.entrants.filter(pk__in=order).values_list("pk", flat=True)) != order:
        changed.append("order of entrants")
    if is_stale and changed:
        raise StaleEditError(
            "The league was edited after you opened this form. It now differs from the form in: "
            f"{_key_names(changed)}. Save again to replace that, or reload the page to see it."
        )
    if changed:
        record(league, user, "edit", f"Changed: {_key_names(changed)}.")
    season = league.live_season() or (None if league.next_start else league.latest_season())
    if season and set(changed) - {"name", "description", "schedule"}:
        notes.append(f"Season {season.number} keeps the rules that it had when its entry closed.")
    old_marks, marks = (each.stages[0].chosen_pass_marks for each in (before, league.config))
    if league.contest and league.config.can_grade and marks != old_marks:
        notes.append("The new pass marks apply to the grades at once.")
    return notes


def _preview_and_undo(league: League, notes: list[str]) -> Preview:
    config = league.config
    count = max(league.listed_entrants().count(), expected_teams(league))
    size = max(count, most_entrants(league)) if league.has_open_entry else count
    matches = most_season_matches(config.stages, size, config.divisions)
    preview = Preview(config, upcoming_starts(league), count, size, matches, notes)
    transaction.set_rollback(True)
    return preview


def _create(user: User, parsed: ParsedLeague) -> League:
    league = League.objects.create(organiser=user, contest=parsed.contest, rules={})
    record(league, user, "create", "Made the league.")
    _apply(user, league, parsed, None)
    if parsed.config.schedule.is_at_once:
        require_room_for_league(league)
        if invited := league.entrants.filter(status=Entrant.Status.INVITED).first():
            raise NotAllowedError(
                f"Entering {invited.bot} needs its owner's consent. "
                "Give the league a schedule, and the owner is invited.",
                key=("entrants",),
            )
        enter_teams(league, timezone.now())
        require_enough_entrants(league, [Entrant.Status.ENTERED])
    elif parsed.config.entry == "invited" and parsed.entrants and not parsed.contest:
        require_enough_entrants(league, list(Entrant.LISTED))
    return league


def _apply(
    user: User, league: League, parsed: ParsedLeague, before: LeagueConfig | None
) -> list[str]:
    """Stores the settings, then brings the schedule and the entrants into line with them.

    `before` is None for a new league. It returns notes for the user.
    """
    config, old_pack = parsed.config, league.pack_id
    # The caps are checked only if the size changes, so that a league can still be renamed after
    # an operator or an upgrade has lowered them.
    is_resized = before is None or any(getattr(before, k) != getattr(config, k) for k in _SIZE_KEYS)
    league.config, league.rules = config, config.model_dump(mode="json")
    league.name, league.game, league.pack = config.name, config.game, None
    if pack := parsed.pack:
        league.pack, _ = DataPack.objects.get_or_create(digest=pack.digest, json=pack.json)
    league.save()
    # A contest's rules were checked against the caps when they were set.
    has_own_rules = league.contest is None
    if has_own_rules and (before is None or before.memory_mb != config.memory_mb):
        require_memory_within_cap(config)
    if is_resized:
        require_room_for_max_entrants(league)
    if has_own_rules and (is_resized or league.pack_id != old_pack):
        sides = max(stage.sides for stage in config.stages)
        require_matches_within_caps(user, config, parsed.pack, sides)
    with concerning("schedule"):
        notes = reschedule(user, league, before)
    if before and any(getattr(before, k) != getattr(config, k) for k in _ELIGIBILITY_KEYS):
        for entrant in league.listed_entrants():
            require_eligible(entrant.bot, config)
    with concerning("entrants"):
        notes += add_and_order_entrants(user, league, parsed.entrants)
        require_field_within_limits(league)
    _require_usable_baselines(user, league, before)
    return notes


def _require_usable_baselines(user: User, league: League, before: LeagueConfig | None) -> None:
    """Refuses a new baseline that is neither the house's nor the organiser's, or cannot play."""
    known: set[str] = set()
    if before and before.remote_only == league.config.remote_only:
        known = {name for stage in before.stages for name in stage.baselines}
    for number, stage in enumerate(league.config.stages):
        with concerning("stages", number, "baselines"):
            for name in (each for each in stage.baselines if each not in known):
                bot = find_bot(name, league.game, league.contest_id)
                is_own = bot.owner.kind == Account.Kind.ORGANISERS or (
                    league.contest is None and bot.is_open_to(user)
                )
                if not (bot.is_house or is_own):
                    raise NotAllowedError(
                        f"A baseline is a house bot or the organiser's, and {bot} is neither."
                    )
                if league.listed_entrants().filter(bot=bot).exists():
                    raise BotfrayError(f"{bot} cannot be both an entrant and a baseline.")
                require_eligible(bot, league.config.model_copy(update={"allow_remote": False}))


def _key_names(keys: list[str]) -> str:
    return ", ".join(_WORDS_OF_KEY.get(key, key) for key in keys)


def parse_league(values: Mapping[str, Any], present_pack: DataPack | None = None) -> ParsedLeague:
    """Checks a request against its game, and writes out every default.

    `present_pack` is kept if the request does not mention a pack.
    """
    request = validate(LeagueRequest, _with_stages(values), "League")
    game = offered_game(request.game)
    variant = game.variant(request.variant)
    if request.pack is None:
        pack = game.restore_pack(present_pack.json) if present_pack else None
    else:
        text = request.pack.encode(errors="replace")
        with concerning("pack"):
            pack = game.parse_pack(text, "The data pack") if text else None
    stages = []
    for number, stage in enumerate(request.stages):
        with concerning("stages", number):
            stages.append(_with_rotations(_fit_to_variant(stage, game.id, variant), variant))
    # A short table is played with fewer seats, where the variant allows that.
    most = max(min(variant.side_counts), *(stage.sides for stage in stages))
    counts = [n for n in variant.side_counts if n <= most]
    options = variant.ladder_options | request.options
    for sides in counts:
        with concerning("options"):
            seats = variant.seats_for(sides)
            setup = game.setup(variant.id, seats=seats, options=options, pack=pack)
    if request.rated:
        usual = game.setup(variant.id, seats=setup.seats, options=variant.ladder_options)
        if setup != usual:
            raise BotfrayError(
                "A rated league must use the ladder's own options and data pack.", key=("rated",)
            )
    resolved = {"game": game.id, "variant": variant.id, "options": setup.options, "stages": stages}
    kept = request.model_dump(exclude={"contest", "entrants", "pack"})
    if request.remote_only:
        if variant.teams:
            why = f"Remote bots enter no team variant, and {game.id}:{variant.id} is one."
            raise BotfrayError(why, key=("remote_only",))
        kept["allow_remote"] = True
    if request.schedule.deadline and request.entry_closes_minutes:
        why = "A league that starts at the deadline closes its entry then, and no earlier."
        raise BotfrayError(why, key=("entry_closes_minutes",))
    return ParsedLeague(LeagueConfig.model_validate(kept | resolved), request.entrants, pack)


def _with_stages(values: Mapping[str, Any]) -> dict[str, Any]:
    """Moves a single stage's keys from the top level into a list of stages."""
    stage = {key: value for key, value in values.items() if key in Stage.model_fields}
    rest = {key: value for key, value in values.items() if key not in stage}
    if "stages" not in values:
        if "format" not in values and rest.keys() <= LeagueRequest.model_fields.keys():
            raise BotfrayError(f"League: give a format ({', '.join(Format)}), or a list of stages.")
        return rest | {"stages": [validate(Stage, stage, "League")] if "format" in stage else []}
    if stage:
        raise BotfrayError(f"League: with stages, {min(stage)} belongs inside each stage.")
    return rest


def _fit_to_variant(stage: Stage, game: str, variant: Variant) -> Stage:
    """Checks that the variant has the sides that a stage needs, and fills in a heat's size."""
    counts = variant.side_counts
    has = f"The variant {game}:{variant.id} has {' or '.join(map(str, sorted(counts)))} sides"
    if stage.is_gauntlet:
        return stage
    if stage.format != Format.HEATS:
        if 2 not in counts:
            raise BotfrayError(
                f"{has}, and {stage.title.lower()} is for two. Use heats.", key=("format",)
            )
        return stage
    if max(counts) == 2:
        why = f"{has}, and heats are for three or more. Use another format."
        raise BotfrayError(why, key=("format",))
    size = stage.table_size or max(counts)
    if size not in counts:
        raise BotfrayError(f"{has}, so a table's size cannot be {size}.", key=("table_size",))
    return validate(Stage, stage.model_dump() | {"table_size": size}, "League")


def _with_rotations(stage: Stage, variant: Variant) -> Stage:
    """Writes out the default lengths of a tie, unless they vary with the size of its table."""
    if stage.is_gauntlet:
        sides = min(variant.side_counts)
        best_of = stage.best_of or sides * ceil(USUAL_MATCHES / sides)
        return stage.model_copy(update={"best_of": best_of})
    if any(sides < stage.sides for sides in variant.side_counts):
        return stage
    best_of, extra = stage.series_length(stage.sides), stage.extra_length(stage.sides)
    return stage.model_copy(update={"best_of": best_of, "extra_matches": extra})
