from django.http import HttpRequest
from ninja import Field, Router, Schema, Status

from botfray_arena.bots.challenges import challenge
from botfray_arena.bots.versions import version_named
from botfray_arena.matches.queueing import queue_status, retry_matches
from botfray_arena.models import Match
from botfray_arena.site_games import offered_game
from botfray_webui.api.callers import ANYONE, TOKEN
from botfray_webui.api.lists import Listing
from botfray_webui.api.matches import MatchOut, get_match, match_out
from botfray_webui.requests import signed_in

router = Router(tags=["the queue"])


class QueueOut(Schema):
    workers: int
    slots: int
    running: list[int] = Field(description="The ids of the newest running matches.")
    waiting: dict[str, int] = Field(description="By kind, in order of priority.")
    my_place: int | None
    my_match: int | None


class ChallengeIn(Schema):
    game: str
    variant: str = ""
    bot: str = Field(description="Yours: owner/name, or owner/name@number.", max_length=150)
    opponent: str = Field(max_length=150)


@router.get("queue", response=QueueOut, auth=ANYONE)
def get_queue(request: HttpRequest) -> QueueOut:
    queue = queue_status(request.user)
    return QueueOut(
        workers=len(queue.workers),
        slots=sum(worker.slots for worker in queue.workers),
        running=[match.pk for match in queue.running],
        waiting=queue.waiting,
        my_place=queue.own_place,
        my_match=queue.own_match,
    )


@router.post("challenges", response={201: Listing[MatchOut]}, auth=TOKEN)
def make_challenge(request: HttpRequest, payload: ChallengeIn) -> object:
    """Queues unrated matches, one for each rotation of the seats."""
    game = offered_game(payload.game)
    variant = game.variant(payload.variant).id
    own, opponent = (
        version_named(signed_in(request), name, game.id, variant)
        for name in (payload.bot, payload.opponent)
    )
    matches = challenge(signed_in(request), own, opponent, variant)
    return Status(201, {"items": [match_out(match) for match in matches]})


@router.post("matches/{int:match_id}/retry", response=MatchOut, auth=TOKEN)
def retry_match(request: HttpRequest, match_id: int) -> MatchOut:
    """Queues a failed match again. For staff, and the organisers of its contest."""
    get_match(request, match_id)
    retry_matches(signed_in(request), Match.objects.filter(pk=match_id))
    return get_match(request, match_id)
