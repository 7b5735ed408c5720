"""Pebbles, as the platform knows it."""

from pathlib import Path

from botfray.games.pebbles.state import sample, start

from botfray.rules.game import RANDOM_BOT, Game, HouseBot, Variant

GAME = Game(
    id="pebbles",
    name="Pebbles",
    publisher="Traditional",
    summary="Take one to three pebbles. Whoever takes the last one wins.",
    rules_version=1,
    variants=(Variant("duel", "One against one."),),
    house_bots=(RANDOM_BOT, HouseBot("greedy", 1, "botfray.games.pebbles.greedy:GreedyBot")),
    folder=Path(__file__).parent,
    start=start,
    sample=sample,
)
