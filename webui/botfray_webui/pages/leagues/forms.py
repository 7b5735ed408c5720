"""The league form. It only gathers values: arena checks them, as it does the API's."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django import forms

from botfray import games
from botfray.documents import MAX_DOCUMENT_BYTES, decode_text
from botfray.errors import BotfrayError
from botfray_arena.errors import StaleEditError
from botfray_arena.formats.charter import Charter
from botfray_arena.formats.rules import FORMATS_OF_KEY, Format, TieBreak
from botfray_arena.formats.schedules import Schedule, zone_names
from botfray_arena.leagues.drafts import stages_as_given
from botfray_arena.models import Entrant, League
from botfray_webui.pages.leagues import fields

STAGES = 5
_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_WHEN = {
    "now": "Now",
    "once": "Once, later",
    "weekly": "Every week",
    "daily": "Every day",
    "cron": "By a cron expression",
}
_SCHEDULE = {"when", "day", "weekday", "time", "cron", "timezone"}
_PLAIN = [
    *("name", "description", "entry", "entrants_per_owner", "max_entrants", "allow_remote"),
    *("entry_closes_minutes", "no_show_minutes", "seeding", "divisions", "promote", "rated"),
]


class LeagueForm(forms.Form):
    name = forms.CharField(max_length=80)
    description = fields.text("Description", rows=2)
    variant = forms.ChoiceField(label="Game and variant")
    bank = fields.amount("Time bank, in seconds", "Empty for the game's own.")
    increment = fields.amount("Increment a turn, in seconds", "Empty for the game's own.")
    pack_file = forms.FileField(label="Your own data pack", required=False)
    pack = fields.text("Or its text", "It goes to the bots, and into the replays.", rows=2)
    drop_pack = fields.flag("Stop using the data pack that this league has now")
    when = fields.choice("Start", _WHEN, "now")
    day = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    weekday = fields.choice("Day", {day[:3].upper(): day for day in _DAYS}, "FRI")
    time = forms.TimeField(required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    cron = fields.text("Cron expression", "Minute, hour, day, month and weekday: 0 19 1,15 * *")
    timezone = fields.choice("Time zone", {name: name for name in zone_names().values()}, "UTC")
    entry_closes_minutes = fields.whole("Entry closes, minutes before", "Versions freeze then.", 0)
    entrants = fields.text(
        "Entrants", "One owner/name a line. Other people's bots are invited.", rows=4
    )
    entry = fields.choice("Entry", {"invited": "By invitation", "open": "Open to anyone"})
    seeding = fields.choice(
        "Seeding", {"ladder": "From the ladder", "manual": "In the order listed"}
    )
    entrants_per_owner = fields.whole("Most for each owner")
    max_entrants = fields.whole("Most in all")
    no_show_minutes = fields.amount("No-show wait, in minutes", initial=10)
    divisions = fields.whole("Divisions", initial=1)
    promote = fields.whole("Promoted and relegated", "Between divisions, each season.", 1)
    allow_remote = fields.flag("Allow remote bots")
    rated = fields.flag("Count the results on the ladder")
    revision = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(
        self, data: Any = None, files: Any = None, *, league: League | None, is_staff: bool
    ) -> None:
        initial = _initial(league) if league else {"time": "19:00"}
        super().__init__(data, files, initial=initial, label_suffix="")
        self.league = league
        offered = [game for game in games.every() if not league or game.id == league.game]
        self.variants = {f"{g.id}:{v.id}": (g, v) for g in offered for v in g.variants}
        names = {key: f"{g.name}: {v.id}" for key, (g, v) in self.variants.items()}
        self.fields["variant"] = forms.ChoiceField(label="Game and variant", choices=names)
        self.packed_variants = " ".join(k for k, (g, _) in self.variants.items() if g.pack_model)
        for key, (_, variant) in self.variants.items():
            for option in variant.options:
                default = variant.ladder_options.get(option.name, option.default)
                self.fields[f"{key}:{option.name}"] = fields.option_field(option, default)
        for number in range(STAGES):
            self.fields |= {f"s{number}-{key}": f for key, f in fields.stage_fields(number).items()}
        if league:
            self.fields["entrants"].help_text += " To take one out, use the Entrants tab."
            self.fields["when"] = fields.choice("Start", _WHEN | {"now": "Only when I start it"})
        if not (league and league.pack_id):
            del self.fields["drop_pack"]
        if not is_staff:
            del self.fields["rated"]

    def option_fields(self) -> Iterator[tuple[str, forms.BoundField]]:
        """Each with when to show it, as leagues.js reads that."""
        for key, (_, variant) in self.variants.items():
            for option in variant.options:
                yield f"variant={key}", self[f"{key}:{option.name}"]

    def stage_fields(self) -> Iterator[tuple[str, list[tuple[str, forms.BoundField]]]]:
        def when(number: int, formats: Any = Format) -> str:
            return f"s{number}-format={' '.join(formats)}"

        knockouts = (Format.SINGLE_ELIMINATION, Format.DOUBLE_ELIMINATION, Format.HEATS)
        for n in range(STAGES):
            special = {key: when(n, formats) for key, formats in FORMATS_OF_KEY.items()}
            special |= {"format": "", "groups": when(n + 1), "advance": when(n + 1)}
            special["extra_matches"] = when(n, knockouts)
            rows = [
                (special.get(key, when(n)), self[f"s{n}-{key}"]) for key in fields.stage_fields(n)
            ]
            yield when(n - 1) if n else "", rows

    def refuse(self, error: BotfrayError) -> None:
        """Puts arena's refusal beside the field that it concerns, if there is one."""
        name = self._field_of(error)
        self.add_error(name, _in_form_words(error) if name else str(error))
        if self.league and isinstance(error, StaleEditError):
            # Now that the organiser has been told, saving again goes through.
            self._resend("revision", League.objects.get(pk=self.league.pk).revision)

    def describe(self, error: BotfrayError) -> str:
        name = self._field_of(error)
        return f"{self._title(name)}: {_in_form_words(error)}" if name else str(error)

    def problems(self) -> Iterator[tuple[forms.BoundField, str]]:
        """Each field that has an error, with its title, for a list above the long form."""
        return ((field, self._title(field.name)) for field in self if field.errors)

    def _title(self, name: str) -> str:
        stage = re.match(r"s(\d)-", name)
        label = str(self[name].label)
        return f"Stage {int(stage[1]) + 1}, {label.lower()}" if stage else label

    def _field_of(self, error: BotfrayError) -> str | None:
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

    def _resend(self, name: str, value: str) -> None:
        self.data = {**{key: self.data[key] for key in self.data}, name: value}

    def schedule(self) -> dict[str, Any]:
        """Needs `is_valid` to have run, whatever it said."""
        if self.league and not _SCHEDULE & set(self.changed_data):
            # As it is, which may be more exact than these fields can say.
            return dict(self.league.rules["schedule"])
        given = self.cleaned_data
        when, day, time = given.get("when") or "now", given.get("day"), given.get("time")
        schedule = {"timezone": given.get("timezone") or "UTC"}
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
        given = {key: value for key, value in self.cleaned_data.items() if value not in (None, "")}
        game, variant = self.variants[given["variant"]]
        return {key: given[key] for key in _PLAIN if key in given} | {
            "game": game.id,
            "variant": variant.id,
            "options": _under(f"{given['variant']}:", given),
            "clock": {key: given.get(key) for key in ("bank", "increment")},
            "stages": _stages(given),
            "schedule": self.schedule(),
            "entrants": _words(given.get("entrants", "")),
            "pack": self._pack(given) if game.pack_model else None,
        }

    def _pack(self, given: Mapping[str, Any]) -> str | None:
        if "pack_file" in given:
            # A browser forgets the file if the form comes back, so its text goes in the box.
            text = decode_text(given["pack_file"].read(MAX_DOCUMENT_BYTES + 1))
            self._resend("pack", text)
            return text
        return given.get("pack", "" if given.get("drop_pack") else None)  # type: ignore[no-any-return]


def _in_form_words(error: BotfrayError) -> str:
    # A data pack's error must keep the key inside the pack.
    reason = str(error) if error.key[0] == "pack" else error.reason
    if error.key[-2:-1] == ("tie_breaks",):
        return f"Choose from: {', '.join(each.label for each in TieBreak)}."
    reason = reason.replace("Input should be", "It must be")
    return reason[:1].upper() + reason[1:]


def _tie_breaks(text: str) -> list[str]:
    """A name may have spaces in it, as "head to head" does, so known names are looked for first."""
    names = sorted((each.replace("_", "[-_ ]+") for each in TieBreak), key=len, reverse=True)
    return re.findall(rf"(?:{'|'.join(names)})\b|[^\s,;]+", text, re.IGNORECASE)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)


def _under(prefix: str, given: Mapping[str, Any]) -> dict[str, Any]:
    return {k.removeprefix(prefix): value for k, value in given.items() if k.startswith(prefix)}


def _stages(given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Without the fields that the page hides, which still hold whatever was typed in them."""
    stages = []
    for number in range(STAGES):
        stage = _under(f"s{number}-", given)
        if "format" not in stage:
            break
        if "tie_breaks" in stage:
            stage["tie_breaks"] = _tie_breaks(stage["tie_breaks"])
        hidden = {key for key, formats in FORMATS_OF_KEY.items() if stage["format"] not in formats}
        if f"s{number + 1}-format" not in given:
            hidden |= {"groups", "advance"}
        stages.append({key: value for key, value in stage.items() if key not in hidden})
    return stages


def _initial(league: League) -> dict[str, Any]:
    charter: Charter = league.charter
    key = f"{charter.game}:{charter.variant}"
    listed = league.entrants.filter(status__in=Entrant.LISTED).select_related("bot__owner")
    initial = {name: getattr(charter, name) for name in _PLAIN} | dict(charter.clock)
    initial |= {"variant": key, "entrants": "\n".join(str(entrant.bot) for entrant in listed)}
    initial |= {f"{key}:{name}": value for name, value in charter.options.items()}
    for number, stage in enumerate(stages_as_given(charter)):
        initial |= {f"s{number}-{name}": value for name, value in stage.items()}
        initial[f"s{number}-tie_breaks"] = ", ".join(
            TieBreak(each).label for each in stage["tie_breaks"] or ()
        )
    return initial | _initial_schedule(charter.schedule) | {"revision": league.revision}


def _initial_schedule(schedule: Schedule) -> dict[str, Any]:
    initial = {"timezone": schedule.timezone, "cron": schedule.cron, "time": "19:00"}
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
