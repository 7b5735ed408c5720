"""The fields of the league form. None is required: what is left empty takes its default."""

from collections.abc import Mapping

from django import forms

from botfray.rules.options import Option
from botfray_arena.formats.rules import Format, TieBreak


def whole(label: str, help: str = "", initial: int | None = None) -> forms.Field:
    return forms.IntegerField(label=label, help_text=help, initial=initial, required=False)


def amount(label: str, help: str = "", initial: int | None = None) -> forms.Field:
    return forms.FloatField(label=label, help_text=help, initial=initial, required=False)


def flag(label: str, help: str = "") -> forms.Field:
    return forms.BooleanField(label=label, help_text=help, required=False)


def choice(label: str, choices: Mapping[str, str], initial: str = "") -> forms.Field:
    return forms.ChoiceField(label=label, choices=choices, initial=initial, required=False)


def text(label: str, help: str = "", rows: int = 0) -> forms.Field:
    widget = forms.Textarea({"rows": rows}) if rows else forms.TextInput()
    return forms.CharField(label=label, help_text=help, widget=widget, required=False)


def stage_fields(number: int) -> dict[str, forms.Field]:
    formats = {"": "No further stage"} if number else {}
    formats |= {each.value: each.replace("_", " ").capitalize() for each in Format}
    return {
        "format": choice("Format", formats),
        "best_of": whole("Matches in a tie", "A tie is one meeting. Empty for one in each seat."),
        "double": flag("Everyone meets twice"),
        "third_place": flag("Play for third place"),
        "rounds": whole("Rounds", "Swiss: empty to suit the field. Heats: empty for a knockout."),
        "table_size": whole("Sides at a table", "Empty for the most that the variant takes."),
        "through": whole("Through from a heat", "Empty for half."),
        "extra_matches": whole(
            "Extra matches", "At most, if a tie is level. Empty for one a seat."
        ),
        "minutes_a_round": amount("Minutes a round", "Empty to play without a pause."),
        "groups": whole("Groups", initial=1),
        "advance": whole("How many advance", "From each group, to the next stage.", 4),
        "tie_breaks": text(
            "Tie-breaks",
            "Empty for the usual ones. Or list some, in order and with commas, of: "
            f"{', '.join(each.label for each in TieBreak)}.",
        ),
    }


def option_field(option: Option, default: object) -> forms.Field:
    label = option.name.replace("_", " ").capitalize()
    field = whole(label)
    if isinstance(option.default, bool):
        field = flag(label)
    elif option.choices:
        field = choice(label, {choice: choice for choice in option.choices})
    field.help_text, field.initial = option.help, default
    return field
