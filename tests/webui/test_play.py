"""Starting a person's match, its caps, and its turns, with the worker's part done by hand."""

import pytest

from botfray import games
from botfray_arena.account_deletion import delete_account
from botfray_arena.attempts.claims import claim_match, hand_back
from botfray_arena.bots.house import house_version
from botfray_arena.bots.remote import register_remote
from botfray_arena.human import turns
from botfray_arena.human.starting import end_abandoned_matches
from botfray_arena.matches.queueing import queue_status
from botfray_arena.matches.waking import wake_idle_workers
from botfray_arena.models import Entry, HumanChunk, Match
from botfray_arena.workers import report_worker
from tests.rigs.arena import enter, queue_rated, record
from tests.rigs.contests import enrol, make_contest, submit
from tests.rigs.pages import words_of

TURN = {"id": "abc", "actions": [{"action": 5, "text": "Go"}], "is_setting_up": False}


@pytest.fixture
def house(arena):
    return house_version("tactigonium", "greedy").entries.get(variant="classic")


def start(client, entry, **more):
    """Returns the new match, or the words of the page that refuses."""
    page = client.post("/play/start", {"entry": entry.pk, **more}, follow=True)
    return page.context["match"] if page.resolver_match.url_name == "seat" else words_of(page)


def run(match, steps=({"n": 0},)):
    claimed = claim_match("test", with_person=True)
    assert claimed == match
    turns.store_turn(claimed, list(steps), [([], [], "")] * len(steps), TURN, 100)
    return claimed


def state(client, match, **query):
    return client.get(f"/play/{match.pk}/state", query).json()


def reply(client, match, **body):
    answer = client.post(f"/play/{match.pk}/reply", body, content_type="application/json")
    return answer.json().get("refusal")


def test_a_visitor_plays_a_house_bot_and_keeps_the_seat_after_logging_in(visitor, house, alice):
    client, other = visitor(), visitor()
    match = start(client, house, seat=1)
    assert [str(seat.version) for seat in match.seats.all()] == [str(house.version), "human"]
    assert (match.ladder, match.kind) == (None, "human")
    assert other.get(f"/play/{match.pk}/").url == f"/matches/{match.pk}/"
    start(other, house)
    assert other.get(f"/play/{match.pk}/state").status_code == 404
    client.force_login(alice)
    assert client.get(f"/play/{match.pk}/state").status_code == 200


def test_a_person_has_a_house_partner_in_a_game_of_teams(visitor, arena):
    entry = house_version("tech", "random").entries.get(variant="teams")
    names = [str(seat.version.bot) for seat in start(visitor(), entry, seat=0).seats.all()]
    assert names == ["human", "house/random", "house/greedy", "house/random"]


def test_who_may_play_which_bot(visitor, alice, bob, house, settings):
    old, new = (enter(alice).entries.get() for _ in range(2))
    remote = register_remote(alice, "away", "tactigonium").entries.get()
    Entry.objects.filter(pk=remote.pk).update(status="active")
    stranger, owner, rival = visitor(), visitor(alice), visitor(bob)
    assert "Log in" in start(stranger, new)
    assert "not on the classic ladder" in start(rival, old)
    assert "remote bot" in start(rival, remote)
    assert "Choose a seat from 0 to 1" in start(rival, new, seat=2)
    assert not Match.objects.filter(kind="human").exists()
    assert (start(rival, new).kind, start(owner, old).kind) == ("human", "human")
    settings.BOTFRAY_VISITOR_MATCHES_A_DAY = 0
    assert "Log in to play house/greedy" in start(stranger, house)
    settings.BOTFRAY_HUMAN_MATCHES = 0
    assert "does not let people play" in start(owner, house)


def test_a_private_contests_match_is_played_by_its_rules_and_stays_inside(visitor, alice, bob):
    contest = make_contest(alice, clock={"bank": 3})
    (ann,) = enrol(contest, red=["ann"])
    match = start(visitor(ann), submit(ann, contest).entries.get())
    assert (match.contest, match.time_control().bank) == (contest, 3)
    for path in (f"/play/{match.pk}/", f"/matches/{match.pk}/"):
        assert visitor(bob).get(path).status_code == 404


def test_starting_again_gives_up_the_earlier_match(visitor, alice, house):
    client = visitor(alice)
    unstarted, running = start(client, house), run(start(client, house))
    assert "Starting another resigns it" in words_of(client.get("/play/"))
    start(client, house)
    assert state(client, unstarted)["ending"] == {"text": "The match was cancelled."}
    assert (turns.latest_reply(running).kind, state(client, running)["turn"]) == ("resign", None)


def test_visitors_get_half_of_the_boards_and_users_queue(visitor, alice, bob, house, settings):
    settings.BOTFRAY_HUMAN_MATCHES = 2
    report_worker("test", 1, "")
    first = visitor()
    start(first, house)
    assert "visitors' boards are in use" in start(visitor(), house)
    assert start(first, house).kind == "human"
    clients = [visitor(user) for user in (alice, bob)]
    waits = [state(client, start(client, house))["waiting"] for client in clients]
    assert waits == ["Starting…", "Every board is in use. You are number 1 in the queue."]


def test_a_days_quota_ends_and_comes_back(visitor, alice, house, settings, clock):
    settings.BOTFRAY_HUMAN_MATCHES_A_DAY = settings.BOTFRAY_VISITOR_MATCHES_A_DAY = 1
    user, stranger = visitor(alice), visitor()
    match = start(user, house)
    start(stranger, house)
    assert "which is the limit" in start(user, house)
    assert "all of today's matches" in start(stranger, house)
    assert state(user, match)["ending"] is None
    clock.wait(hours=25)
    assert start(user, house).kind == start(stranger, house).kind == "human"


def test_a_persons_match_takes_no_slot(visitor, alice, house, monkeypatch):
    match = start(visitor(), house)
    assert claim_match("slot") is None
    assert not any(queue_status(alice).waiting.values())
    run(match)
    rated = queue_rated(house.version, house_version("tactigonium", "random"))
    assert claim_match("test", with_person=True) is None
    report_worker("test", 1, "")
    woken = []
    monkeypatch.setattr("botfray_arena.matches.waking.wake_workers", woken.append)
    wake_idle_workers()
    assert (woken, claim_match("slot")) == ([1], rated)


def test_a_turn_takes_one_answer(visitor, house):
    client = visitor()
    match = start(client, house)
    assert reply(client, match, kind="play", turn="abc", actions=[5]) == "That turn is over."
    claimed = run(match)
    assert state(client, match)["turn"] == TURN
    assert state(client, match, turn="abc")["turn"] == {"id": "abc"}
    assert "not legal" in reply(client, match, kind="play", turn="abc", actions=[6])
    assert reply(client, match, kind="set-up", turn="abc") == "The set-up is over."
    assert reply(client, match, kind="hint", turn="abc") is None
    assert reply(client, match, kind="play", turn="abc", actions=[5, 9]) is None
    assert reply(client, match, kind="play", turn="abc", actions=[5]) == "That turn is over."
    assert reply(client, match, kind="hint", turn="abc") == "That turn is over."
    assert (turns.latest_reply(claimed).actions, state(client, match)["turn"]) == ([5, 9], None)


def test_a_page_gets_just_the_steps_that_it_lacks_and_no_turn_of_a_lost_attempt(visitor, house):
    client = visitor()
    steps = [{"n": number} for number in range(5)]
    match = run(start(client, house), steps[:2])
    hand_back(match)
    again = claim_match("test", with_person=True)
    assert state(client, match)["turn"] is None
    with pytest.raises(Exception, match="called off"):
        turns.store_turn(match, steps[2:], [([], [], "")], TURN, 1)
    turns.store_turn(again, steps[2:], [([[0, 1]], [], "secret")], TURN, 1)
    for after in range(7):
        assert state(client, match, after=after)["steps"] == steps[after:]
    assert "secret" not in str(state(client, match, after="nonsense"))


def test_a_waiting_match_is_cancelled_once_its_page_has_gone(visitor, alice, bob, house, clock):
    stays, goes = (visitor(user) for user in (alice, bob))
    kept, dropped = start(stays, house), start(goes, house)
    for _ in range(2):
        clock.wait(seconds=200)
        state(stays, kept)
        end_abandoned_matches()
    assert state(stays, kept)["ending"] is None
    assert state(goes, dropped)["ending"] == {"text": "The match was cancelled."}


def test_a_finished_match_has_a_replay_and_is_in_no_list_or_count(visitor, alice, bob, clock):
    version, client = enter(alice), visitor(bob)
    bot = version.bot
    paths = ["/matches/", f"/matches/?bot={bot}", "/api/v1/matches", f"/api/v1/matches?bot={bot}"]
    paths += ["/api/v1/bots", f"/api/v1/bots/{bot.pk}/record", "/api/v1/queue", "/"]

    def links():
        pages = [client.get(path).text for path in [*paths, bot.get_absolute_url()]]
        return [page if page[0] == "{" else page.count("/matches/") for page in pages]

    before = links()
    match = run(start(client, version.entries.get(), seat=0))
    record(match, ranks=(1, 2), log="private words")
    assert links() == before
    assert state(client, match)["ending"]["text"] == "You win!"
    page = client.get(f"/play/{match.pk}/", follow=True)
    assert ("human wins" in words_of(page), "private words" in page.text) == (True, False)
    assert f"/matches/{match.pk}/" in client.get("/play/").text
    assert client.get("/bots/house/human/tactigonium/").status_code == 404
    assert client.get(f"/api/v1/matches/{match.pk}").json()["kind"] == "human"
    end_abandoned_matches()
    assert HumanChunk.objects.exists()
    clock.wait(hours=2)
    end_abandoned_matches()
    assert not HumanChunk.objects.exists()
    assert client.get(f"/api/v1/matches/{match.pk}/replay").status_code == 200


def test_deleting_an_account_ends_its_match(visitor, alice, house):
    match = run(start(visitor(alice), house))
    delete_account(alice)
    assert Match.objects.get(pk=match.pk).status == "cancelled"


@pytest.mark.parametrize("query", ["game=chess", "variant=x", "entry=x", f"entry={10**30}"])
def test_an_unknown_choice_is_not_found(visitor, house, query):
    assert visitor().get(f"/play/?{query}").status_code == 404


def test_a_persons_match_has_no_random_opening(visitor, house):
    assert games.get("tactigonium").variant().ladder_options["random_opening"]
    assert start(visitor(), house).setup().options["random_opening"] is False
