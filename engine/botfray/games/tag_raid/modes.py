"""The six Game Modes, and how a match's options change them."""

from typing import Final, NamedTuple

from botfray.rules.setup import Setup


class Mode(NamedTuple):
    lead: str  # "tag", "prospector" (counted as a TAG) or "n4"
    escort: bool = False  # a Prospector comes along
    companions: int = 0
    market: bool = False
    events: bool = True
    beast: bool = True
    bounty: int = 1  # Teseum for a wound


_MODES: Final = {
    "standard": Mode("tag"),
    "royale": Mode("tag", escort=True, beast=False, bounty=2),
    "prospecting": Mode("prospector"),
    "garage": Mode("tag", market=True),
    "n4": Mode("n4"),
    "n4-royale": Mode("n4", beast=False, bounty=2),
}


def mode_of(setup: Setup) -> Mode:
    mode, options = _MODES[setup.variant], setup.options
    return Mode(
        mode.lead,
        mode.escort,
        int(options.get("companions", mode.companions)),
        mode.market,
        bool(options.get("events", mode.events)),
        bool(options.get("megabeast", mode.beast)),
        mode.bounty,
    )
