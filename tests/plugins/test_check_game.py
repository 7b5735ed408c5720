"""`botfray check-game` on the new game, with one fault put in at a time."""

import re

import pytest

from tests.rigs.commands import botfray, output_of, refusal_of

PLAYS = '        self._record(f"Seat {seat} plays {action}.")\n'
METHOD = "    def _describe("
GAME = "    start=GameState,\n"
SHOWS = "viewer in (seat, EVERYTHING)"


def with_method(source):
    return METHOD, f"    def {source}\n\n{METHOD}"


# The check that must fail, words of its message, and the edits that make the fault.
FAULTS = {
    "no end": (
        "every match ends",
        "over 200 turns",
        [("        self.hands[seat].remove(action)\n", "")],
    ),
    "not settled": ("every match ends", "_settle()", [("self._settle()  #", "pass  #")]),
    "crash": ("every match ends", "ZeroDivisionError", [(PLAYS, "        1 / 0\n")]),
    "fractional score": (
        "results",
        "whole number",
        [('"most tricks", self.tricks', '"most tricks", [0.5, 0.5]')],
    ),
    "own chance": (
        "determinism",
        "all chance from the seed",
        [('Stream.of(seed, "deck").shuffle', '__import__("random").shuffle')],
    ),
    "order of a set": (
        "determinism",
        "another process",
        [("list(self.hands[seat])", "[int(card) for card in set(map(str, self.hands[seat]))]")],
    ),
    "repeated action": (
        "legal actions",
        "listed twice",
        [("list(self.hands[seat])", "self.hands[seat] * 2")],
    ),
    "any action goes": (
        "illegal actions",
        "not listed",
        [
            with_method(
                "apply(self, seat, action):\n        if action != -1: super().apply(seat, action)"
            )
        ],
    ),
    "shallow clone": (
        "legal actions",
        "changed the original",
        [
            with_method(
                "clone(self):\n        twin = super().clone()\n"
                "        twin.tricks = self.tricks\n        return twin"
            )
        ],
    ),
    "forgetful clone": (
        "clones",
        "played on differently",
        [
            with_method(
                "clone(self):\n        twin = super().clone()\n"
                "        twin.tricks = [0, 0]\n        return twin"
            )
        ],
    ),
    "no text": ("views", "text is empty", [('return "\\n".join(lines)', 'return ""')]),
    "second mover sees the first": (
        "simultaneous moves",
        "still due",
        [("return [self.mover]", "return [0, 1] if self.led is None else [self.mover]")],
    ),
    "forfeit ignored": (
        "forfeits",
        "forfeit",
        [with_method("_forfeit(self, seats, reason):\n        pass")],
    ),
    "open hands": ("secrecy", "is dealt", [(SHOWS, "True")]),
    "open to the other seat": ("secrecy", "Seat 0 can tell", [(SHOWS, "viewer != -1")]),
    "open to spectators": ("secrecy", "spectator", [(SHOWS, "viewer in (seat, -1, -2)")]),
    "open once a card is led": ("secrecy", "dealt in secret", [(SHOWS, f"{SHOWS} or self.led")]),
    "open hands from a large deck": (
        "secrecy",
        "dealt in secret",
        [(SHOWS, "viewer != -1"), ("HIGHEST = 12", "HIGHEST = 52")],
    ),
    "hand in a description": (
        "secrecy",
        "Seat 0",
        [('f"Play {action}"', 'f"Play {action} against {self.hands[1 - seat]}"')],
    ),
    "hand at the end of a long turn.text()": (
        "secrecy",
        "dealt in secret",
        [
            ("HAND = 5", "HAND = 64"),
            ("HIGHEST = 12", "HIGHEST = 200"),
            (
                'f"Play {action}"',
                'f"Play {self.hands[1 - seat] if action == self.hands[seat][-1] else action}"',
            ),
        ],
    ),
    "seed shown": (
        "secrecy",
        "seed",
        [("        self.mover = 0\n", '        self.mover = 0\n        self._record(f"{seed}")\n')],
    ),
    "secret action shown": (
        "secrecy",
        "plays",
        [
            (
                PLAYS,
                '        self._record(f"Seat {seat} plays {action}.", only(seat))\n'
                '        self._record("A card is played face down.", 63 & ~only(seat))\n',
            )
        ],
    ),
    "wrong sample": (
        "sampled states",
        "sample",
        [(GAME, f"{GAME}    sample=lambda setup, seat, seen, rng: GameState(setup, 1),\n")],
    ),
    "missing house bot": (
        "starter and house bots",
        "nowhere",
        [
            ("import Game\n", "import Game, HouseBot\n"),
            (GAME, f'{GAME}    house_bots=(HouseBot("clever", 1, "nowhere:Bot"),),\n'),
        ],
    ),
}


def test_new_game_passes_every_check(plugins):
    plugins.add_new_game("cards")
    printed = output_of(botfray("check-game", "cards", environment=plugins.environment))
    assert printed.count("\n  ok ") == 12
    assert printed.endswith("Cards keeps the contract.\n")


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_fails_its_check(plugins, fault):
    check, words, edits = FAULTS[fault]
    plugins.add_new_game("cards", *edits)
    done = botfray("check-game", "cards", environment=plugins.environment)
    assert "breaks the contract" in refusal_of(done)
    failed = dict(re.findall(r"  FAILED (.*)\n((?: {9}.*\n)+)", done.stdout))
    assert words in failed[check], done.stdout


def test_game_that_is_not_installed_fails():
    assert "Unknown game 'cards'" in refusal_of(botfray("check-game", "cards"))
