"""Which of OpenSpiel's games are offered, and why the others cannot be."""

import os
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import Any

import pyspiel

from botfray.errors import BotfrayError, NoSampleError
from botfray.rules.game import Game, GameFamily, Variant, as_id
from botfray.rules.setup import Setup
from botfray.rules.viewers import MAX_SEATS
from botfray_openspiel.state import MOST_TURNS, SpielState, has_secrets

VARIABLE = "BOTFRAY_OPENSPIEL_GAMES"
DEFAULT_GAMES = "chess,connect_four,leduc_poker,goofspiel"
PREFIX = "openspiel-"
RULES_VERSION = 1

STANDARD = Variant("standard", "With OpenSpiel's default parameters.")
# By game: further variants, each with its summary and OpenSpiel's parameters.
VARIANTS: dict[str, dict[str, tuple[str, dict[str, Any]]]] = {
    "goofspiel": {"hidden-bids": ("Seats learn only who won each bid.", {"imp_info": True})},
}

_Type = pyspiel.GameType


def offered_ids() -> list[str]:
    names = os.environ.get(VARIABLE, DEFAULT_GAMES).replace(",", " ").split()
    return list(dict.fromkeys(PREFIX + as_id(name).removeprefix(PREFIX) for name in names))


def load(game_id: str) -> Game:
    """Returns a game, or raises with the reason why it cannot be hosted."""
    # A sandboxed bot does not get the site's variables, so without one any game may be loaded.
    if VARIABLE in os.environ and game_id not in offered_ids():
        raise BotfrayError(f"{VARIABLE} does not list it.")
    name = game_id.removeprefix(PREFIX).replace("-", "_")
    kind = next((each for each in pyspiel.registered_games() if each.short_name == name), None)
    if kind is None:
        raise BotfrayError(f"OpenSpiel has no game named {name}.")
    if reason := _obstacle(kind):
        raise BotfrayError(f"OpenSpiel's {name} cannot be hosted: {reason}.")
    rules = _spiel_game(name, STANDARD.id)
    seats = (rules.num_players(),)
    summaries = {STANDARD.id: STANDARD.summary}
    summaries |= {variant: summary for variant, (summary, _) in VARIANTS.get(name, {}).items()}
    moves = "in turn" if kind.dynamics == _Type.Dynamics.SEQUENTIAL else "at once"
    return Game(
        id=game_id,
        name=kind.long_name,
        publisher="OpenSpiel",
        summary=f"OpenSpiel's {name}: {seats[0]} seats, which move {moves}.",
        rules_version=RULES_VERSION,
        variants=tuple(Variant(variant, summary, seats) for variant, summary in summaries.items()),
        folder=Path(__file__).parent,
        start=partial(_start, name),
        sample=partial(_sample, name),
        most_turns=lambda setup: min(rules.max_game_length(), MOST_TURNS),
    )


def _obstacle(kind: Any) -> str:
    if not kind.default_loadable:
        return "it needs parameters that have no defaults"
    if kind.dynamics == _Type.Dynamics.MEAN_FIELD:
        return "it is a mean-field game, which has a crowd in place of seats"
    if kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC:
        return "it rolls its own dice, so its chance cannot come from the match's seed"
    if kind.utility == _Type.Utility.IDENTICAL:
        return "its players all get the same result, so no match would have a winner"
    players = _spiel_game(kind.short_name, STANDARD.id).num_players()
    if not 2 <= players <= MAX_SEATS:
        return f"a match has 2 to {MAX_SEATS} seats, and it has {players}"
    if not (kind.provides_observation_string or kind.provides_information_state_string):
        return "it cannot say in text what one player knows"
    return ""


@cache
def _spiel_game(name: str, variant: str) -> Any:
    return pyspiel.load_game(name, {} if variant == STANDARD.id else VARIANTS[name][variant][1])


def _start(name: str, setup: Setup, seed: int) -> SpielState:
    return SpielState(setup, _spiel_game(name, setup.variant).new_initial_state(), seed)


def _sample(name: str, setup: Setup, seat: int, observation: Any, rng: Random) -> SpielState:
    rules = _spiel_game(name, setup.variant)
    if has_secrets(rules):
        raise NoSampleError(f"{setup.game}:{setup.variant}")
    return SpielState(setup, rules.deserialize_state(observation.data), rng.getrandbits(128))


FAMILY = GameFamily(ids=offered_ids, load=load)
