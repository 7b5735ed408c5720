"""A bot's parameters: how bot.toml declares them, and how a command line sets them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl, quote, urlencode

from pydantic import AfterValidator, BaseModel, ConfigDict, PlainValidator, model_validator

from botfray.errors import UsageError, unknown
from botfray.wire import Params, ParamValue

MAX_PARAMS = 200
MAX_TEXT_LENGTH = 200
# Every language holds a whole number up to this exactly.
MAX_NUMBER = 2**53

_FLAGS = {"true": True, "false": False}


def _checked_value(value: object) -> ParamValue:
    if isinstance(value, str):
        if len(value) > MAX_TEXT_LENGTH or not value.isprintable():
            raise ValueError(f"a text must be one line of up to {MAX_TEXT_LENGTH} characters")
    elif not isinstance(value, int | float):
        raise ValueError("it must be a number, a text, true or false")
    elif not abs(value) <= MAX_NUMBER:
        raise ValueError(f"a number must be within {MAX_NUMBER:,} of 0")
    return value


_Value = Annotated[Any, PlainValidator(_checked_value)]


class Param(BaseModel):
    """One parameter. A number may have a range, which `botfray tune` searches."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    default: _Value
    min: _Value = None
    max: _Value = None

    @model_validator(mode="before")
    @classmethod
    def _take_bare_value(cls, written: object) -> object:
        if isinstance(written, list):
            raise ValueError("write a range as { default = 3, min = 1, max = 8 }")
        return written if isinstance(written, dict | Param) else {"default": written}

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.min is None and self.max is None:
            return self
        if not all(type(each) in (int, float) for each in (self.default, self.min, self.max)):
            raise ValueError("a range needs a number for each of default, min and max")
        if self.min >= self.max:
            raise ValueError("min must be below max")
        if not self.min <= self.default <= self.max:
            raise ValueError("default must lie between min and max")
        return self

    @property
    def has_range(self) -> bool:
        return self.min is not None

    @property
    def is_whole(self) -> bool:
        """Whether it takes only whole numbers, since its range is written with nothing else."""
        return all(type(each) is int for each in (self.default, self.min, self.max))

    def parse(self, text: str) -> ParamValue:
        """Returns the value that `text` stands for, or raises ValueError with the reason."""
        value = _checked_value(text if isinstance(self.default, str) else _typed(text))
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise ValueError("it must be true or false")
        elif not isinstance(self.default, str):
            if isinstance(value, bool | str):
                raise ValueError("it must be a number")
            if self.is_whole and value != int(value):
                raise ValueError("it must be a whole number")
            if self.has_range and not self.min <= value <= self.max:
                raise ValueError(f"it must be from {self.min} to {self.max}")
        return value


def _checked_names(params: dict[str, Param]) -> dict[str, Param]:
    if len(params) > MAX_PARAMS:
        raise ValueError(f"there are more than the limit of {MAX_PARAMS} parameters")
    for name in params:
        if not re.fullmatch(r"\w[\w-]*", name):
            raise ValueError(f"{name!r} cannot be a name: use letters, digits, - and _")
    return params


Declared = Annotated[dict[str, Param], AfterValidator(_checked_names)]


def defaults_of(declared: Mapping[str, Param]) -> dict[str, ParamValue]:
    return {name: param.default for name, param in declared.items()}


def parse_query(query: str, declared: Mapping[str, Param] | None) -> dict[str, ParamValue]:
    """Returns the values in a text such as "depth=3&c=0.4". With no `declared`, any name does."""
    try:
        # A plus is a number's sign here, and not a space.
        pairs = parse_qsl(query.replace("+", "%2B"), keep_blank_values=True, strict_parsing=True)
    except ValueError:
        raise UsageError(f"Write parameters as NAME=VALUE&NAME=VALUE, not as {query!r}.") from None
    values: dict[str, ParamValue] = {}
    for name, text in pairs:
        if name in values:
            raise UsageError(f"The parameter {name} is given twice.")
        if declared == {}:
            raise UsageError(f"It has no parameter {name!r}. Declare it in bot.toml's [params].")
        if declared is not None and name not in declared:
            raise unknown("parameter", name, declared)
        try:
            values[name] = declared[name].parse(text) if declared else _checked_value(_typed(text))
        except ValueError as error:
            raise UsageError(f"The parameter {name} cannot be {text!r}: {error}.") from None
    return values


def as_query(params: Params) -> str:
    texts = {name: str(it).lower() if isinstance(it, bool) else it for name, it in params.items()}
    return urlencode(texts, quote_via=quote)


def _typed(text: str) -> ParamValue:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return _FLAGS.get(text.lower(), text)
