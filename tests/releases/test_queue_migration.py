"""Matches that the first release queued keep their places among the kinds of today."""

from importlib import import_module

from django.apps import apps

from botfray_arena.matches.queueing import MatchSpec, queue_match
from botfray_arena.models import Match
from tests.rigs.arena import enter

MIGRATION = import_module("botfray_arena.migrations.0007_drafts")
RELEASED_KINDS = ["trial", "league", "challenge", "comparison", "ladder"]


def test_an_unplayed_match_gets_the_priority_that_its_kind_has_now(alice):
    sides = [enter(alice)] * 2
    expected = {}
    for priority, kind in enumerate(RELEASED_KINDS):
        for status in ("queued", "running", "failed"):
            match = queue_match(MatchSpec(kind, "tactigonium", "classic"), sides)
            expected[match.pk] = match.priority
            Match.objects.filter(pk=match.pk).update(priority=priority, status=status)
    MIGRATION.make_room_for_practice(apps, None)
    assert dict(Match.objects.filter(pk__in=expected).values_list("pk", "priority")) == expected
