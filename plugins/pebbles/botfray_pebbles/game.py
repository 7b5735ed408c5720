"""Pebbles, as the platform knows it."""

from pathlib import Path

from botfray.rules.game import Game, HouseBot, Messages, Variant
from botfray_pebbles.pebbles_pb2 import PebblesAction, PebblesEvent, PebblesObservation
from botfray_pebbles.state import sample, start

GAME = Game(
    id="pebbles",
    name="Pebbles",
    publisher="Traditional",
    summary="Take one to three pebbles. Whoever takes the last one wins.",
    rules_version=1,
    variants=(Variant("duel", "One against one."),),
    house_bots=(HouseBot("greedy", 1, "botfray_pebbles.greedy:GreedyBot"),),
    folder=Path(__file__).parent,
    messages=Messages(PebblesObservation, PebblesEvent, PebblesAction),
    start=start,
    sample=sample,
)
