from botfray_arena.models.accounts import ApiToken, Invitation, Notice, User
from botfray_arena.models.bots import Bot, Entry, Version
from botfray_arena.models.ladders import Ladder, LedgerEntry, Rating
from botfray_arena.models.matches import DataPack, LiveChunk, Match, Seat, Worker

__all__ = [
    "ApiToken",
    "Bot",
    "DataPack",
    "Entry",
    "Invitation",
    "Ladder",
    "LedgerEntry",
    "LiveChunk",
    "Match",
    "Notice",
    "Rating",
    "Seat",
    "User",
    "Version",
    "Worker",
]
