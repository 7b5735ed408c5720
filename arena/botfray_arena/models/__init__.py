"""The database's tables. Their rules are in the packages above, such as `bots` and `matches`."""

from botfray_arena.models.accounts import (
    Account,
    ApiToken,
    Invitation,
    Membership,
    SiteSettings,
    TeamInvitation,
    User,
)
from botfray_arena.models.bots import Bot, Build, Entry, Version
from botfray_arena.models.comparisons import Comparison, ComparisonPair
from botfray_arena.models.contests import Announcement, Contest, Member, SimilarityReport
from botfray_arena.models.drafts import Draft
from botfray_arena.models.events import Delivery, Event, Notice, Webhook
from botfray_arena.models.ladders import Ladder, LedgerEntry, Rating
from botfray_arena.models.leagues import AuditEntry, Entrant, League
from botfray_arena.models.matches import (
    Challenge,
    DataPack,
    HumanChunk,
    HumanSeat,
    LiveChunk,
    Match,
    Seat,
    Worker,
)
from botfray_arena.models.metrics import Measurement, Metric, Tally
from botfray_arena.models.remote import Gateway, Presence
from botfray_arena.models.seasons import Fixture, Group, Participant, Season, Tie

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
    "HumanChunk",
    "HumanSeat",
    "Invitation",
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
    "SimilarityReport",
    "SiteSettings",
    "Tally",
    "TeamInvitation",
    "Tie",
    "User",
    "Version",
    "Webhook",
    "Worker",
]
