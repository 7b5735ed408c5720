"""Turns what a bot gives as a mark into a message, for the SDK and for the stdio bridge."""

from collections.abc import Mapping

from botfray import wire
from botfray.v1 import bot_pb2

# One more than the referee keeps, so that it notices the excess and says so in the log.
MOST_MARKS_SENT = wire.MAX_MOVE_MARKS + 1


def mark_message(place: object, label: object = None, colour: object = None) -> bot_pb2.Mark:
    """Returns a mark of bounded size, whatever the values are. The referee checks their meaning."""
    if isinstance(label, float):
        # Cutting all its digits short could lose the exponent.
        label = f"{label:.4g}" if abs(label) < 1000 or abs(label) > 1e12 else f"{label:.0f}"
    return bot_pb2.Mark(
        place=_text(_place_name(place), wire.MAX_MARK_CHARACTERS),
        label=_text(label, wire.MAX_MARK_CHARACTERS),
        colour=_text(colour, wire.MAX_COLOUR_CHARACTERS),
    )


def _place_name(place: object) -> object:
    """Returns coordinates as the games write them, and a name or a number as it is."""
    if isinstance(place, Mapping):
        place = (place.get("x"), place.get("y"))
    elif hasattr(place, "x") and hasattr(place, "y"):
        place = (place.x, place.y)
    if isinstance(place, tuple | list) and len(place) == 2:
        return f"({place[0]}, {place[1]})"
    return place


def _text(value: object, most: int) -> str:
    return "" if value is None else str(value)[:most].encode(errors="replace").decode()
