"""The database's tables. Their rules are in the packages above, such as `bots` and `matches`."""

from botfray_arena.models.accounts import (
    Account,
    ApiToken,
    Membership,
    SignupInvitation,
    SiteSettings,
    TeamInvitation,
    User,
)
from botfray_arena.models.bots import Bot, Build, Entry, Version
from botfray_arena.models.comparisons import Comparison, ComparisonPair
from botfray_arena.models.contests import Announcement, Contest, Member, SimilarityReport
from botfray_arena.models.drafts import Draft
from botfray_arena.models.events import Delivery, Event, Notice, Webhook
from botfray_arena.models.human import HumanChunk, HumanSeat
from botfray_arena.models.ladders import Ladder, LedgerEntry, Rating
from botfray_arena.models.leagues import AuditEntry, Entrant, League
from botfray_arena.models.matches import Challenge, DataPack, LiveChunk, Match, Seat
from botfray_arena.models.metrics import HistogramBucket, Measurement, Metric
from botfray_arena.models.seasons import Fixture, Group, Participant, Season, Tie
from botfray_arena.models.workers import Gateway, Presence, Worker

__all__ = [
    "Account",
    "Announcement",
    "ApiToken",
    "AuditEntry",
    "Bot",
    "Build",
    "Challenge",
    "Comparison",
    "ComparisonPair",
    "Contest",
    "DataPack",
    "Delivery",
    "Draft",
    "Entrant",
    "Entry",
    "Event",
    "Fixture",
    "Gateway",
    "Group",
    "HistogramBucket",
    "HumanChunk",
    "HumanSeat",
    "Ladder",
    "League",
    "LedgerEntry",
    "LiveChunk",
    "Match",
    "Measurement",
    "Member",
    "Membership",
    "Metric",
    "Notice",
    "Participant",
    "Presence",
    "Rating",
    "Season",
    "Seat",
    "SignupInvitation",
    "SimilarityReport",
    "SiteSettings",
    "TeamInvitation",
    "Tie",
    "User",
    "Version",
    "Webhook",
    "Worker",
]
