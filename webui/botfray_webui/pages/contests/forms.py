"""The form that creates or edits a contest. It only gathers values, and arena checks them."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.utils.timezone import now

from botfray.documents import MAX_DOCUMENT_BYTES, decode_text
from botfray.errors import BotfrayError
from botfray_arena.contests.editing import ContestConfig, current_settings
from botfray_arena.contests.grades import is_graded
from botfray_arena.errors import StaleEditError
from botfray_arena.formats.config import MAX_NAME_LENGTH, zone_names
from botfray_arena.models import Contest
from botfray_arena.site_games import offered_games
from botfray_webui.pages.variant_form import VariantForm
from botfray_webui.pages.wording import plain_reason

_PLAIN = ("slug", "name", "description", "rules", "visibility", "team_size", "timezone")


class LocalTimeField(forms.Field):
    """A date and a time with no zone. Django's own field would take them for UTC."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")

    def to_python(self, value: Any) -> datetime | None:
        try:
            return datetime.fromisoformat(value) if value else None
        except ValueError:
            raise forms.ValidationError(
                "Give a date and a time, such as 2027-01-31 23:59."
            ) from None


def _markdown(label: str, help: str) -> forms.Field:
    widget = forms.Textarea({"rows": 6})
    return forms.CharField(label=label, help_text=help, widget=widget, required=False)


class ContestForm(VariantForm):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    slug = forms.CharField(max_length=40, help_text="For its address, such as algo-27. It stays.")
    description = _markdown("Description", "In Markdown.")
    rules = _markdown("Rules", "In Markdown. Members accept them as they join.")
    visibility = forms.ChoiceField(
        choices={"private": "Private", "public": "Public"},
        help_text="Only its members know of a private one.",
    )
    joining = forms.ChoiceField(
        choices=[("", "Open if public, or else by roster"), *Contest.Joining.choices],
        required=False,
    )
    team_size = forms.IntegerField(
        label="Most in a team", initial=ContestConfig.model_fields["team_size"].default
    )
    closes_at = LocalTimeField(label="Deadline", required=False, help_text="Versions freeze then.")
    regrade = forms.BooleanField(label="Grade everybody again at a new deadline", required=False)
    timezone = forms.ChoiceField(
        label="Time zone", choices=lambda: [(n, n) for n in zone_names().values()], initial="UTC"
    )
    hide_ladder_hours = forms.FloatField(
        label="Hide the ladder, hours before", required=False, help_text="Until the deadline."
    )
    bank = forms.FloatField(
        label="Time bank, in seconds", required=False, help_text="Empty for the game's own."
    )
    increment = forms.FloatField(
        label="Increment a turn, in seconds", required=False, help_text="Empty for the game's own."
    )
    memory_mb = forms.IntegerField(label="Memory for each bot, in MB", required=False)
    pack = forms.FileField(label="Your own data pack", required=False)
    drop_pack = forms.BooleanField(label="Stop using its present data pack", required=False)
    revision = forms.IntegerField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any = None, files: Any = None, *, contest: Contest | None) -> None:
        super().__init__(data, files, initial=_initial(contest) if contest else {}, label_suffix="")
        self.contest = contest
        self.offer(offered_games())
        self.fields["slug"].disabled = contest is not None
        if not (contest and contest.pack_id):
            del self.fields["drop_pack"]
        if not (contest and is_graded(contest)):
            del self.fields["regrade"]

    def clean(self) -> None:
        """Asks before a new deadline reopens a contest whose marks it would replace."""
        given = self.cleaned_data
        if given.get("regrade", True) or not {"closes_at", "timezone"} <= given.keys():
            return
        closes_at, zone = given["closes_at"], ZoneInfo(given["timezone"])
        if closes_at is None or closes_at.replace(tzinfo=closes_at.tzinfo or zone) > now():
            self.add_error(
                "regrade",
                "That reopens the contest. Every team is then graded again, on new seeds, and its "
                "new marks replace the old. Tick this to go ahead, or give one team an extension.",
            )

    def values(self) -> dict[str, Any]:
        """Returns a valid form's settings, in the shape that the API takes."""
        given = self.cleaned_data
        game, variant = self.variants[given["variant"]]
        options = {each.name: given[f"{given['variant']}:{each.name}"] for each in variant.options}
        values = {key: given[key] for key in (*_PLAIN, "closes_at", "memory_mb")} | {
            "joining": given["joining"] or None,
            "game": game.id,
            "variant": variant.id,
            "options": {name: value for name, value in options.items() if value not in (None, "")},
            "clock": {key: given[key] for key in ("bank", "increment")},
            "hide_ladder_hours": given["hide_ladder_hours"] or 0,
        }
        shown = (self.initial.get("closes_at"), self.initial.get("timezone"))
        if self.contest and (given["closes_at"], given["timezone"]) == shown:
            # The stored deadline is kept, since it may be more exact than the field can say.
            values["closes_at"] = self.contest.closes_at
        if given["pack"] and game.pack_model:
            values["pack"] = decode_text(given["pack"].read(MAX_DOCUMENT_BYTES + 1))
        elif given.get("drop_pack"):
            values["pack"] = ""
        return values

    def refuse(self, error: BotfrayError) -> None:
        """Puts arena's refusal beside the field that it concerns, if there is one."""
        match error.key:
            case ("options", option, *_):
                name = f"{self.data.get('variant')}:{option}"
            case ("clock", key) | (key, *_):
                name = str(key)
            case _:
                name = ""
        if name in self.fields:
            self.add_error(name, str(error) if name == "pack" else plain_reason(error.reason))
        else:
            self.add_error(None, str(error))
        if self.files and name != "pack":
            self.add_error("pack", "Choose the file again, since the browser forgets it.")
        if self.contest and isinstance(error, StaleEditError):
            # Now that the organiser has been told, saving again goes through.
            self.resend("revision", self.contest.revision)


def _initial(contest: Contest) -> dict[str, Any]:
    stored, key = current_settings(contest), f"{contest.game}:{contest.variant}"
    initial: dict[str, Any] = (
        stored | contest.clock | {"variant": key, "revision": contest.revision}
    )
    initial |= {f"{key}:{name}": value for name, value in contest.options.items()}
    initial["hide_ladder_hours"] = contest.hide_ladder_hours or None
    if contest.closes_at:
        local = contest.closes_at.astimezone(ZoneInfo(contest.timezone))
        initial["closes_at"] = local.replace(tzinfo=None, second=0, microsecond=0)
    return initial
