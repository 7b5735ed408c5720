from botfray_arena.models.accounts import ApiToken, Notice, User
from botfray_arena.models.bots import Bot, Entry, Version
from botfray_arena.models.ladders import Ladder, LedgerEntry, Rating
from botfray_arena.models.matches import DataPack, Match, Seat, Worker

__all__ = [
    "ApiToken",
    "Bot",
    "DataPack",
    "Entry",
    "Ladder",
    "LedgerEntry",
    "Match",
    "Notice",
    "Rating",
    "Seat",
    "User",
    "Version",
    "Worker",
]
