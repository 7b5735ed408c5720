"""What the environments have in common: their spaces, and the arrays and text that fill them."""

from typing import Any

import numpy as np
from gymnasium import spaces

from botfray.errors import unknown
from botfray.learning.encoding import Encoding
from botfray.learning.flattening import Array
from botfray.rules.state import State
from botfray.rules.viewers import EVERYTHING

RENDER_MODES = ["ansi", "human"]
_LARGEST = float(np.finfo(np.float32).max)


def array_space(encoding: Encoding) -> spaces.Box:
    return spaces.Box(-_LARGEST, _LARGEST, (len(encoding.features),), np.float32)


def observation_space(encoding: Encoding) -> spaces.Dict:
    mask = spaces.Box(0, 1, (len(encoding.actions),), np.int8)
    return spaces.Dict(observation=array_space(encoding), action_mask=mask)


def observe(encoding: Encoding, match: State, seat: int) -> dict[str, Any]:
    return {
        "observation": encoding.array_from_state(seat, match, seat),
        "action_mask": encoding.mask(match.legal_actions(seat)),
    }


def whole_state(encoding: Encoding, match: State, seat: int) -> Array:
    """Returns an array like the seat's observation, but with every side's secrets."""
    return encoding.array_from_state(seat, match, EVERYTHING)


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_MODES):
        raise unknown("render mode", mode, RENDER_MODES)
    return mode


def render(match: State, viewer: int, mode: str | None) -> str | None:
    if mode == "human":
        print(match.text(viewer))
        return None
    return match.text(viewer)
