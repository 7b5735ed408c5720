"""The settings that a variant offers."""

from dataclasses import dataclass

from botfray.errors import UsageError

OptionValue = bool | int | str

_FLAG_WORDS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


@dataclass(frozen=True)
class Option:
    """A flag, a number within `bounds`, or one of `choices`, by the type of its default."""

    name: str
    default: OptionValue
    help: str
    bounds: tuple[int, int] = (0, 1_000)
    choices: tuple[str, ...] = ()

    def check(self, value: object) -> OptionValue:
        """The value in this option's own type. Takes text too, as typed in a command or a form."""
        text = str(value).strip().lower()
        if isinstance(self.default, bool):
            if text in _FLAG_WORDS:
                return _FLAG_WORDS[text]
            wanted = "on or off"
        elif isinstance(self.default, int):
            low, high = self.bounds
            if text.isdecimal() and len(text) < 10 and low <= int(text) <= high:
                return int(text)
            wanted = f"a whole number from {low} to {high}"
        else:
            if text in self.choices:
                return text
            wanted = f"one of {', '.join(self.choices)}"
        raise UsageError(f"Option {self.name} must be {wanted}, not {value!r}.")


# For games with no chance, in which two deterministic bots would play the same match every time.
RANDOM_OPENING = Option(
    "random_opening", False, "Start with a few moves, picked by the seed, that decide nothing."
)
