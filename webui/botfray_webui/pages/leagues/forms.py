"""The form that creates or edits a league.

It takes each setting's type and default from `LeagueConfig`, and only gathers values: arena checks
them, as it does the API's. A setting that is left empty takes its default.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, get_args

from django import forms
from django.conf import settings
from pydantic import BaseModel

from botfray import games
from botfray.documents import MAX_DOCUMENT_BYTES, decode_text
from botfray.errors import BotfrayError
from botfray.referee.limits import Limits
from botfray.rules.game import RANDOM_BOT
from botfray_arena.errors import StaleEditError
from botfray_arena.formats.config import (
    FORMATS_OF_KEY,
    MAX_NAME_LENGTH,
    MOST_STAGES,
    Clock,
    Format,
    LeagueConfig,
    Schedule,
    Stage,
    TieBreak,
    zone_names,
)
from botfray_arena.leagues.editing import current_settings
from botfray_arena.models import Contest, League
from botfray_arena.site_games import offered_games
from botfray_webui.pages.variant_form import VariantForm
from botfray_webui.pages.wording import plain_reason

_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_WHEN = {
    "now": "Now",
    "once": "Once, later",
    "weekly": "Every week",
    "daily": "Every day",
    "cron": "By a cron expression",
}
# A contest's league has the contest's game, rules and teams, and so none of these fields.
_SET_BY_CONTEST = [
    *("variant", "bank", "increment", "memory_mb", "pack_file", "pack", "drop_pack", "entrants"),
    *("entry", "entrants_per_owner", "max_entrants", "allow_remote", "remote_only", "rated"),
]
_SCHEDULE_FIELDS = {"when", "day", "weekday", "time", "cron", "timezone"}
# These settings are each spread over several fields, or share one. Every other setting has a
# field of its own name.
_COMPOUND_SETTINGS = {"game", "variant", "options", "clock", "stages", "schedule"}
_SINGLE_FIELD_SETTINGS = [key for key in LeagueConfig.model_fields if key not in _COMPOUND_SETTINGS]
_FIELD_CLASSES: dict[object, type[forms.Field]] = {
    bool: forms.BooleanField,
    int: forms.IntegerField,
    float: forms.FloatField,
}
# The label, and perhaps the help, of each number and flag of a stage, in the order of the page.
_STAGE_LABELS = {
    "best_of": (
        "Matches in a tie",
        "A tie is one meeting. Empty for one in each seat, or 10 in a gauntlet.",
    ),
    "double": ("Everyone meets twice",),
    "third_place": ("Play for third place",),
    "rounds": ("Rounds", "Swiss: empty to suit the field. Heats: empty for a knockout."),
    "table_size": ("Sides at a table", "Empty for the most that the variant takes."),
    "through": ("Through from a heat", "Empty for half."),
    "extra_matches": ("Extra matches", "At most, if a tie is level. Empty for one a seat."),
    "minutes_a_round": ("Minutes a round", "Empty to play without a pause."),
    "groups": ("Groups",),
    "advance": ("How many advance", "From each group, to the next stage."),
}


def _setting(model: type[BaseModel], key: str, label: str, help: str = "") -> forms.Field:
    """Makes the field of a number or a flag, with the type and default that `model` declares."""
    declared = model.model_fields[key]
    types = get_args(declared.annotation) or (declared.annotation,)
    return _FIELD_CLASSES[types[0]](
        label=label, help_text=help, initial=declared.default, required=False
    )


def _choice_setting(key: str, label: str, **labels: str) -> forms.Field:
    """Makes the field of a league setting that takes one of a few words. `labels` names each."""
    declared = LeagueConfig.model_fields[key]
    choices = {word: labels[word] for word in get_args(declared.annotation)}
    return _choice(label, choices, declared.default)


def _choice(label: str, choices: Mapping[str, str], initial: str = "") -> forms.Field:
    return forms.ChoiceField(label=label, choices=choices, initial=initial, required=False)


def _text(label: str, help: str = "", rows: int = 0) -> forms.Field:
    widget = forms.Textarea({"rows": rows}) if rows else forms.TextInput()
    return forms.CharField(label=label, help_text=help, widget=widget, required=False)


def _stage_fields(number: int) -> dict[str, forms.Field]:
    """Makes the fields of one stage, counted from 0."""
    formats = {"": "No further stage"} if number else {}
    formats |= {each.value: each.replace("_", " ").capitalize() for each in Format}
    fields = {"format": _choice("Format", formats)}
    fields |= {key: _setting(Stage, key, *words) for key, words in _STAGE_LABELS.items()}
    fields["minutes_a_round"].initial, fields["advance"].initial = None, 4
    fields["baselines"] = _text(
        "Baselines",
        "Everyone plays these, and nobody else: house/random, house/greedy, or your own.",
    )
    fields["pass_marks"] = _text(
        "Pass marks", "A score in percent for each baseline. Empty for 50."
    )
    fields["tie_breaks"] = _text(
        "Tie-breaks",
        "Empty for the usual ones. Or list some, in order and with commas, of: "
        f"{', '.join(each.label for each in TieBreak)}.",
    )
    return fields


class LeagueForm(VariantForm):
    """Has fields for every variant and every stage. leagues.js hides those that do not apply."""

    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    description = _text("Description", rows=2)
    variant = forms.ChoiceField(label="Game and variant")
    bank = _setting(Clock, "bank", "Time bank, in seconds", "Empty for the game's own.")
    increment = _setting(
        Clock, "increment", "Increment a turn, in seconds", "Empty for the game's own."
    )
    memory_mb = _setting(LeagueConfig, "memory_mb", "Memory for each bot, in MB")
    pack_file = forms.FileField(label="Your own data pack", required=False)
    pack = _text("Or its text", "It goes to the bots, and into the replays.", rows=2)
    drop_pack = forms.BooleanField(
        label="Stop using the data pack that this league has now", required=False
    )
    when = _choice("Start", _WHEN, "now")
    day = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    weekday = _choice("Day", {day[:3].upper(): day for day in _DAYS}, "FRI")
    time = forms.TimeField(required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    cron = _text("Cron expression", "Minute, hour, day, month and weekday: 0 19 1,15 * *")
    timezone = _choice(
        "Time zone", {name: name for name in zone_names().values()}, Schedule().timezone
    )
    entry_closes_minutes = _setting(
        LeagueConfig,
        "entry_closes_minutes",
        "Entry closes, minutes before",
        "Versions freeze then.",
    )
    entrants = _text("Entrants", "One owner/name a line. Other people's bots are invited.", rows=4)
    entry = _choice_setting("entry", "Entry", invited="By invitation", open="Open to anyone")
    seeding = _choice_setting(
        "seeding", "Seeding", ladder="From the ladder", manual="In the order listed"
    )
    entrants_per_owner = _setting(LeagueConfig, "entrants_per_owner", "Most for each owner")
    max_entrants = _setting(LeagueConfig, "max_entrants", "Most in all")
    no_show_minutes = _setting(LeagueConfig, "no_show_minutes", "No-show wait, in minutes")
    divisions = _setting(LeagueConfig, "divisions", "Divisions")
    promote = _setting(
        LeagueConfig, "promote", "Promoted and relegated", "Between divisions, each season."
    )
    allow_remote = _setting(LeagueConfig, "allow_remote", "Allow remote bots")
    remote_only = _setting(
        LeagueConfig,
        "remote_only",
        "Remote bots only",
        "The clock may then be long enough for language models.",
    )
    rated = _setting(LeagueConfig, "rated", "Count the results on the ladder")
    reveal_rounds = _setting(
        LeagueConfig,
        "reveal_rounds",
        "Reveal the results round by round",
        "Each round is played in secret, until you reveal it.",
    )
    revision = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(
        self,
        data: Any = None,
        files: Any = None,
        *,
        league: League | None,
        contest: Contest | None = None,
        offers_rated: bool,
    ) -> None:
        initial = _initial(league) if league else {"time": "19:00"}
        super().__init__(data, files, initial=initial, label_suffix="")
        self.league, self.contest = league, contest
        most = settings.BOTFRAY_LEAGUE_MEMORY_MB
        self.fields["memory_mb"].help_text = f"Empty for {Limits.memory_mb}. At most {most:,}."
        offered = [game for game in offered_games() if not league or game.id == league.game]
        self.offer([] if contest else offered)
        for number in range(MOST_STAGES):
            self.fields |= {f"s{number}-{key}": f for key, f in _stage_fields(number).items()}
        if league:
            self.fields["entrants"].help_text += " To take one out, use the Entrants tab."
            self.fields["when"] = _choice("Start", _WHEN | {"now": "Only when I start it"})
        if not (league and league.pack_id):
            del self.fields["drop_pack"]
        if not offers_rated:
            del self.fields["rated"]
        if contest:
            for name in _SET_BY_CONTEST:
                self.fields.pop(name, None)
            self.initial.setdefault("timezone", contest.timezone)
            starts = dict(self.fields["when"].choices)  # type: ignore[attr-defined]
            self.fields["when"] = _choice(
                "Start", starts | {"deadline": "At the contest's deadline"}, "now"
            )

    def stage_fields(self) -> Iterator[tuple[str, list[tuple[str, forms.BoundField]]]]:
        """Yields each stage's `data-when` condition, and its fields with their own conditions."""

        def when(number: int, formats: Any = Format) -> str:
            return f"s{number}-format={' '.join(formats)}"

        knockouts = (Format.SINGLE_ELIMINATION, Format.DOUBLE_ELIMINATION, Format.HEATS)
        for n in range(MOST_STAGES):
            special = {key: when(n, formats) for key, formats in FORMATS_OF_KEY.items()}
            special |= {"format": "", "groups": when(n + 1), "advance": when(n + 1)}
            special["extra_matches"] = when(n, knockouts)
            rows = [(special.get(key, when(n)), self[f"s{n}-{key}"]) for key in _stage_fields(n)]
            yield when(n - 1) if n else "", rows

    def refuse(self, error: BotfrayError) -> None:
        """Puts arena's refusal beside the field that it concerns, if there is one."""
        name = self._field_of(error)
        self.add_error(name, self._in_form_words(error, name))
        if self.league and isinstance(error, StaleEditError):
            # Now that the organiser has been told, saving again goes through.
            self.resend("revision", League.objects.get(pk=self.league.pk).revision)

    def describe(self, error: BotfrayError) -> str:
        """Returns arena's refusal as a sentence that names the field, for the preview."""
        name = self._field_of(error)
        words = self._in_form_words(error, name)
        return f"{self._title(name)}: {words}" if name else words

    def _in_form_words(self, error: BotfrayError, field: str | None) -> str:
        """Rewords a refusal, which speaks of a league file's keys, for the form's `field`."""
        if error.key[:1] == ("pack",):
            return str(error)  # It must keep the key inside the pack.
        if error.key[-2:-1] == ("tie_breaks",):
            return f"Choose from: {', '.join(each.label for each in TieBreak)}."
        words = error.reason if field else str(error)
        if error.key[:1] == ("options",):
            words = re.sub(r"^Option \w+ must", "It must", words)
            words = re.sub(r"\b[a-z]+(_[a-z]+)+\b", lambda name: name[0].replace("_", " "), words)
        return plain_reason(words).replace("`", "") if field else words

    def problems(self) -> Iterator[tuple[forms.BoundField, str]]:
        """Yields each field that has an error, with its title, for a list above the form."""
        return ((field, self._title(field.name)) for field in self if field.errors)

    def _title(self, name: str) -> str:
        stage = re.match(r"s(\d)-", name)
        label = str(self[name].label)
        return f"Stage {int(stage[1]) + 1}, {label.lower()}" if stage else label

    def _field_of(self, error: BotfrayError) -> str | None:
        """Returns the name of the field that an error concerns, if the form has one."""
        match error.key:
            case ("stages", number, key, *_):
                name = f"s{number}-{key}"
            case ("stages", *_):
                name = "s0-format"
            case ("options", option, *_):
                name = f"{self.data.get('variant')}:{option}"
            case ("schedule", "cron") if self.data.get("when") == "cron":
                name = "cron"
            case ("schedule", *_):
                name = "day" if self.data.get("when") == "once" else "when"
            case ("clock", key) | (key, *_):
                name = str(key)
            case _:
                return None
        return name if name in self.fields else None

    def schedule(self) -> dict[str, Any]:
        """Returns the `schedule` setting.

        `is_valid` must have run, but the form need not be valid.
        """
        if self.league and not _SCHEDULE_FIELDS & set(self.changed_data):
            # The stored schedule is kept, since it may be more exact than these fields can say.
            return dict(current_settings(self.league)["schedule"])
        given = self.cleaned_data
        when, day, time = given.get("when") or "now", given.get("day"), given.get("time")
        schedule = {"timezone": given.get("timezone") or Schedule().timezone}
        if when == "deadline":
            return schedule | {"deadline": True}
        if when in ("now", "cron"):
            return schedule | ({"cron": given.get("cron", "")} if when == "cron" else {})
        if time is None or (when == "once" and day is None):
            missing = "day" if time else "time"
            raise BotfrayError(f"Give the {missing} of the start.", key=(missing,))
        if when == "once" and day:
            return schedule | {"at": datetime.combine(day, time)}
        weekday = given.get("weekday") if when == "weekly" else "*"
        return schedule | {"cron": f"{time.minute} {time.hour} * * {weekday}"}

    def values(self) -> dict[str, Any]:
        """Returns a valid form's settings, in the shape that the API takes."""
        given = {key: value for key, value in self.cleaned_data.items() if value not in (None, "")}
        values = {key: given[key] for key in _SINGLE_FIELD_SETTINGS if key in given}
        values |= {"stages": _stages(given), "schedule": self.schedule()}
        if values["schedule"].get("deadline"):
            values.pop("entry_closes_minutes", None)  # That field is hidden then.
        if self.contest:
            return values | {"contest": self.contest.slug}
        game, variant = self.variants[given["variant"]]
        return values | {
            "game": game.id,
            "variant": variant.id,
            "options": _with_prefix(f"{given['variant']}:", given),
            "clock": {key: given.get(key) for key in Clock.model_fields},
            "entrants": _split_names(given.get("entrants", "")),
            "pack": self._pack(given) if game.pack_model else None,
        }

    def _pack(self, given: Mapping[str, Any]) -> str | None:
        if "pack_file" in given:
            # A browser forgets the file if the form comes back, so its text goes in the box.
            text = decode_text(given["pack_file"].read(MAX_DOCUMENT_BYTES + 1))
            self.resend("pack", text)
            return text
        return given.get("pack", "" if given.get("drop_pack") else None)  # type: ignore[no-any-return]


def grading_preset(contest: Contest) -> dict[str, Any]:
    """Returns what the form starts from for a gauntlet that grades a contest."""
    baselines = dict.fromkeys([RANDOM_BOT.name, games.get(contest.game).anchor.name])
    return {
        "name": "Grading",
        "s0-format": Format.GAUNTLET,
        "s0-baselines": ", ".join(f"house/{name}" for name in baselines),
        "when": "deadline" if contest.closes_at else "now",
    }


def _tie_breaks(text: str) -> list[str]:
    """Splits a list of tie-breaks.

    A name may have spaces in it, as "head to head" does, so known names are looked for first.
    """
    names = sorted((each.replace("_", "[-_ ]+") for each in TieBreak), key=len, reverse=True)
    return re.findall(rf"(?:{'|'.join(names)})\b|[^\s,;]+", text, re.IGNORECASE)


def _split_names(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)


def _with_prefix(prefix: str, given: Mapping[str, Any]) -> dict[str, Any]:
    return {k.removeprefix(prefix): value for k, value in given.items() if k.startswith(prefix)}


def _stages(given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Returns the stages, without hidden fields, which still hold whatever was typed in them."""
    stages = []
    for number in range(MOST_STAGES):
        stage = _with_prefix(f"s{number}-", given)
        if "format" not in stage:
            break
        if "tie_breaks" in stage:
            stage["tie_breaks"] = _tie_breaks(stage["tie_breaks"])
        for key in {"baselines", "pass_marks"} & stage.keys():
            stage[key] = _split_names(stage[key].replace("%", ""))
        hidden = {key for key, formats in FORMATS_OF_KEY.items() if stage["format"] not in formats}
        if f"s{number + 1}-format" not in given:
            hidden |= {"groups", "advance"}
        stages.append({key: value for key, value in stage.items() if key not in hidden})
    return stages


def _initial(league: League) -> dict[str, Any]:
    """Spreads a league's current settings over the form's fields. `values` does the reverse."""
    stored = current_settings(league)
    key = f"{stored['game']}:{stored['variant']}"
    listed = league.listed_entrants().select_related("bot__owner")
    initial = {name: stored[name] for name in _SINGLE_FIELD_SETTINGS} | stored["clock"]
    initial |= {"variant": key, "entrants": "\n".join(str(entrant.bot) for entrant in listed)}
    initial |= {f"{key}:{name}": value for name, value in stored["options"].items()}
    for number, stage in enumerate(stored["stages"]):
        initial |= {f"s{number}-{name}": value for name, value in stage.items()}
        initial[f"s{number}-tie_breaks"] = ", ".join(
            TieBreak(each).label for each in stage["tie_breaks"] or ()
        )
        initial[f"s{number}-baselines"] = ", ".join(stage["baselines"])
        initial[f"s{number}-pass_marks"] = ", ".join(f"{mark:g}" for mark in stage["pass_marks"])
    return {**initial, **_initial_schedule(league.config.schedule), "revision": league.revision}


def _initial_schedule(schedule: Schedule) -> dict[str, Any]:
    initial = {"timezone": schedule.timezone, "cron": schedule.cron, "time": "19:00"}
    if schedule.deadline:
        return initial | {"when": "deadline"}
    if schedule.at:
        at = schedule.at.astimezone(schedule.zone) if schedule.at.tzinfo else schedule.at
        return initial | {
            "when": "once",
            "day": at.date(),
            "time": at.time().replace(second=0, microsecond=0),
        }
    if simple := re.fullmatch(
        r"(\d\d?) (\d\d?) \* \* (\*|MON|TUE|WED|THU|FRI|SAT|SUN)", schedule.cron or ""
    ):
        repeat = {"when": "daily"} if simple[3] == "*" else {"when": "weekly", "weekday": simple[3]}
        return initial | repeat | {"time": f"{simple[2]:0>2}:{simple[1]:0>2}"}
    return initial | {"when": "cron" if schedule.cron else "now"}
