"""Write bots for Botfray's games, and run the games' rules yourself."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from botfray import compiled

if TYPE_CHECKING:
    from botfray import games
    from botfray.sdk.bot import RESIGN, Bot
    from botfray.sdk.client import run
    from botfray.sdk.turn import Turn

__all__ = ["RESIGN", "Bot", "Turn", "games", "run"]

# Before anything imports gRPC: its fork handlers abort some of the processes that we start.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")

compiled.install()

_HOMES = {"RESIGN": "sdk.bot", "Bot": "sdk.bot", "Turn": "sdk.turn", "run": "sdk.client"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # On demand, so that the command line and the rules do not pay for importing gRPC.
        if name == "games":
            return import_module("botfray.games")
        if name in _HOMES:
            return getattr(import_module(f"botfray.{_HOMES[name]}"), name)
        raise AttributeError(f"module 'botfray' has no attribute {name!r}")
