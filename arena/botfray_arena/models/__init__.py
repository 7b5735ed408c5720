from botfray_arena.models.accounts import ApiToken, Notice, User
from botfray_arena.models.bots import Bot, Entry, Version
from botfray_arena.models.builds import Build
from botfray_arena.models.ladders import Ladder, LedgerEntry, Rating
from botfray_arena.models.matches import DataPack, Match, Seat, Worker
from botfray_arena.models.remote import Gateway, Presence

__all__ = [
    "ApiToken",
    "Bot",
    "Build",
    "DataPack",
    "Entry",
    "Gateway",
    "Ladder",
    "LedgerEntry",
    "Match",
    "Notice",
    "Presence",
    "Rating",
    "Seat",
    "User",
    "Version",
    "Worker",
]
