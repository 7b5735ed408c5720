"""What the forms of leagues and of contests share: the choice of a variant, and its options."""

from collections.abc import Iterable, Iterator

from django import forms

from botfray.rules.game import Game
from botfray.rules.setup import Option


class VariantForm(forms.Form):
    """Has fields for every variant's options. leagues.js hides those that do not apply."""

    def offer(self, games: Iterable[Game]) -> None:
        """Adds the field `variant`, with these games' variants, and a field for each option."""
        self.variants = {f"{g.id}:{v.id}": (g, v) for g in games for v in g.variants}
        names = {key: f"{game.name}: {each.id}" for key, (game, each) in self.variants.items()}
        self.fields["variant"] = forms.ChoiceField(label="Game and variant", choices=names)
        for key, (_, variant) in self.variants.items():
            for option in variant.options:
                default = variant.ladder_options.get(option.name, option.default)
                self.fields[f"{key}:{option.name}"] = _option_field(option, default)

    @property
    def variants_with_packs(self) -> str:
        return " ".join(key for key, (game, _) in self.variants.items() if game.pack_model)

    def option_fields(self) -> Iterator[tuple[str, forms.BoundField]]:
        """Yields the field of each option, with the `data-when` condition that shows it."""
        for key, (_, variant) in self.variants.items():
            for option in variant.options:
                yield f"variant={key}", self[f"{key}:{option.name}"]

    def resend(self, name: str, value: object) -> None:
        """Replaces a submitted value, for when the form is shown again."""
        self.data = {**{key: self.data[key] for key in self.data}, name: value}


def _option_field(option: Option, default: object) -> forms.Field:
    label = option.name.replace("_", " ").capitalize()
    field: forms.Field = forms.IntegerField(label=label, required=False)
    if isinstance(option.default, bool):
        field = forms.BooleanField(label=label, required=False)
    elif option.choices:
        choices = {choice: choice for choice in option.choices}
        field = forms.ChoiceField(label=label, choices=choices, required=False)
    field.help_text, field.initial = option.help, default
    return field
