"""The database's tables. Their rules are in the packages above, such as `bots` and `matches`."""

from botfray_arena.models.accounts import ApiToken, Invitation, Notice, User
from botfray_arena.models.bots import Bot, Build, Entry, Version
from botfray_arena.models.comparisons import Comparison, ComparisonPair
from botfray_arena.models.drafts import Draft
from botfray_arena.models.ladders import Ladder, LedgerEntry, Rating
from botfray_arena.models.leagues import AuditEntry, Entrant, League
from botfray_arena.models.matches import Challenge, DataPack, LiveChunk, Match, Seat, Worker
from botfray_arena.models.metrics import Measurement, Metric, Tally
from botfray_arena.models.remote import Gateway, Presence
from botfray_arena.models.seasons import Fixture, Group, Participant, Season, Tie

__all__ = [
    "ApiToken",
    "AuditEntry",
    "Bot",
    "Build",
    "Challenge",
    "Comparison",
    "ComparisonPair",
    "DataPack",
    "Draft",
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
