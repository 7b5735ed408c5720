from botfray_arena.models.accounts import ApiToken, Invitation, Notice, User
from botfray_arena.models.bots import Bot, Entry, Version
from botfray_arena.models.builds import Build
from botfray_arena.models.comparisons import Comparison, ComparisonPair
from botfray_arena.models.ladders import Ladder, LedgerEntry, Rating
from botfray_arena.models.leagues import AuditEntry, Entrant, League
from botfray_arena.models.matches import DataPack, LiveChunk, Match, Seat, Worker
from botfray_arena.models.remote import Gateway, Presence
from botfray_arena.models.seasons import Fixture, Group, Participant, Season, Tie
from botfray_arena.models.tallies import Measurement, Metric, Tally

__all__ = [
    "ApiToken",
    "AuditEntry",
    "Bot",
    "Build",
    "Comparison",
    "ComparisonPair",
    "DataPack",
    "Entrant",
    "Entry",
    "Fixture",
    "Gateway",
    "Group",
    "Invitation",
    "Ladder",
    "League",
    "LedgerEntry",
    "LiveChunk",
    "Match",
    "Measurement",
    "Metric",
    "Notice",
    "Participant",
    "Presence",
    "Rating",
    "Season",
    "Seat",
    "Tally",
    "Tie",
    "User",
    "Version",
    "Worker",
]
