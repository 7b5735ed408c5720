"""The contract that every game must keep, as checks that run on any installed game.

The checks play seeded random matches, so they give the same answer each time. They find a fault
that such matches reach, and prove nothing about the rest.
"""

import traceback
from collections.abc import Iterator
from dataclasses import dataclass

from botfray import registry
from botfray.contract import rules, secrecy
from botfray.contract.playouts import Check, ContractError
from botfray.rules.game import Game
from botfray.rules.setup import Setup

__all__ = ["CHECKS", "ContractError", "Result", "check_game", "results", "setups"]

# By the name that a report shows. The others play matches out, so the first makes sure they end.
CHECKS: dict[str, Check] = {
    "every match ends": rules.matches_end,
    "results": rules.results_are_whole,
    "determinism": rules.matches_repeat,
    "legal actions": rules.legal_actions_apply,
    "illegal actions": rules.illegal_actions_change_nothing,
    "clones": rules.clones_play_alike,
    "views": rules.views_are_whole,
    "simultaneous moves": rules.order_of_answers_changes_nothing,
    "forfeits": rules.sides_can_forfeit,
    "secrecy": secrecy.secrets_are_kept,
    "sampled states": secrecy.samples_look_the_same,
    "starter and house bots": rules.own_bots_finish,
}


@dataclass(frozen=True)
class Result:
    setup: Setup
    check: str
    problem: str  # empty if the check passed


def setups(game: Game) -> list[Setup]:
    """Returns a setup for each variant and number of seats, with the options of its ladder."""
    return [
        game.setup(variant.id, seats=seats, options=variant.ladder_options)
        for variant in game.variants
        for seats in variant.seats
    ]


def results(game: Game) -> Iterator[Result]:
    """Runs every check on every setup. If a setup's matches do not end, it skips the rest."""
    for setup in setups(game):
        for name, check in CHECKS.items():
            problem = _problem(check, game, setup)
            yield Result(setup, name, problem)
            if problem and check is rules.matches_end:
                break


def check_game(game_id: str) -> None:
    """Raises `ContractError` with all that is wrong with an installed game. It is for tests."""
    problems = [
        f"{each.setup.variant}, {each.setup.seats} seats, {each.check}: {each.problem}"
        for each in results(registry.get(game_id))
        if each.problem
    ]
    if problems:
        raise ContractError("\n".join(problems))


def _problem(check: Check, game: Game, setup: Setup) -> str:
    try:
        check(game, setup)
    except ContractError as error:
        return str(error)
    except Exception as error:
        return "The game raised an error.\n" + "".join(traceback.format_exception(error, limit=-4))
    return ""
