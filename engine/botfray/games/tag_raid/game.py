"""What the platform knows about TAG Raid."""

from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from botfray.errors import UsageError, unknown
from botfray.games.tag_raid.data.beasts import LEVELS
from botfray.games.tag_raid.data.catalogue import catalogue_of
from botfray.games.tag_raid.data.pack import TagRaidPack
from botfray.games.tag_raid.grid.cells import CELL_COUNT, NOWHERE, cell_name
from botfray.games.tag_raid.length import most_turns
from botfray.games.tag_raid.modes import mode_of
from botfray.games.tag_raid.rules.opening import AUTOMATIC, open_raid
from botfray.games.tag_raid.state import TagRaidState
from botfray.games.tag_raid.views.sampling import sample_raid
from botfray.rules.game import RANDOM_BOT, Ending, Game, HouseBot, Messages, Variant
from botfray.rules.setup import Option, Setup
from botfray.v1.tag_raid_pb2 import TagRaidAction, TagRaidEvent, TagRaidObservation

_SEATS = (2, 3, 4)
_BEAST = (
    Option(
        "beast",
        AUTOMATIC,
        "The MegaBeast. With auto, the seed picks it.",
        choices=(AUTOMATIC, "stoorworm", "megalodron"),
    ),
    Option(
        "beast_level",
        AUTOMATIC,
        "The MegaBeast's level. With auto, young for 2 seats and adult for more.",
        choices=(AUTOMATIC, *LEVELS),
    ),
)
_COMPANIONS = Option("companions", 2, "How many Miners join the Prospector.", bounds=(1, 2))


def _decks(*, megabeast: bool) -> tuple[Option, ...]:
    return (
        Option("events", True, "Draw an Event each round."),
        Option("megabeast", megabeast, "Play with a MegaBeast, which needs the Events."),
        *_BEAST,
    )


def _check(setup: Setup) -> None:
    mode, species = mode_of(setup), catalogue_of(setup).species
    if mode.beast and not mode.events:
        raise UsageError("Only an Event brings the MegaBeast on: turn megabeast off, or events on.")
    if mode.beast and setup.choice("beast") not in (AUTOMATIC, *species):
        raise unknown("MegaBeast", setup.choice("beast"), species)
    if not mode.beast and any(
        setup.options.get(each.name, AUTOMATIC) != AUTOMATIC for each in _BEAST
    ):
        raise UsageError("Options beast and beast_level need a MegaBeast: turn megabeast on.")


def _start(setup: Setup, seed: int) -> TagRaidState:
    return TagRaidState(setup, open_raid(setup, seed)).resume()


def _sample(setup: Setup, seat: int, observation: Any, rng: Random) -> TagRaidState:
    return TagRaidState(setup, sample_raid(setup, observation, rng)).resume()


@cache
def _cell_names() -> dict[int, str]:
    return {cell: cell_name(cell) for cell in range(CELL_COUNT) if cell != NOWHERE}


GAME = Game(
    id="tag-raid",
    name="TAG Raid",
    publisher="Corvus Belli",
    summary="Mining robots dig, loot and duel with dice, react out of turn, and hunt a monster.",
    rules_version=2,
    variants=(
        Variant("standard", "A TAG each, Events and a MegaBeast.", _SEATS, options=_BEAST),
        Variant("royale", "A TAG and a Prospector each, and wounds pay double.", _SEATS),
        Variant(
            "prospecting",
            "No TAGs: a Prospector leads the companions that its seat picks.",
            _SEATS,
            options=(_COMPANIONS, *_decks(megabeast=False)),
        ),
        Variant(
            "garage",
            "A TAG each, upgraded in a Black Market draft.",
            _SEATS,
            options=_decks(megabeast=True),
        ),
        Variant("n4", "A two-sided N4 TAG each.", _SEATS, options=_decks(megabeast=True)),
        Variant("n4-royale", "A two-sided N4 TAG each, and wounds pay double.", _SEATS),
    ),
    house_bots=(
        RANDOM_BOT,
        HouseBot("greedy", 2, "botfray.games.tag_raid.greedy:Greedy"),
        HouseBot("search", 3, "botfray.games.tag_raid.search:TagRaidSearch"),
        HouseBot("master", 1, "botfray.games.tag_raid.master:TagRaidMaster", is_costly=True),
    ),
    endings=(
        Ending(
            "neomaterial",
            won="the race for Neomaterial, {score}",
            drawn="in the race for Neomaterial, {score}",
            tie_break="on T-Bezoar, with Neomaterial level at {score}",
        ),
        Ending(
            "rounds",
            won="on Neomaterial, {score}, after the last round",
            drawn="on Neomaterial, {score}, after the last round",
            tie_break="on T-Bezoar, with Neomaterial level at {score}",
        ),
    ),
    folder=Path(__file__).parent,
    messages=Messages(TagRaidObservation, TagRaidEvent, TagRaidAction),
    start=_start,
    sample=_sample,
    pack_model=TagRaidPack,
    check=_check,
    square_names=lambda setup: _cell_names(),
    most_turns=most_turns,
    layout="botfray.games.tag_raid.arrays:layout",
    gestures="botfray.games.tag_raid.gestures",
    position=4,
)
