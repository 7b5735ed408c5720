import random
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from botfray import games
from botfray.errors import BotfrayError
from botfray.games.tactigonium import game as tactigonium
from botfray_arena.attempts.claims import claim_match
from botfray_arena.bots.entries import activate_entry, retire_entry
from botfray_arena.bots.house import enter_house_bots, house_version
from botfray_arena.ladders import fitting, matchmaking
from botfray_arena.ladders.epochs import current_ladder, open_ladders
from botfray_arena.ladders.fitting import anchor_version, refit
from botfray_arena.ladders.ledger import append_voiding, replay_ledger
from botfray_arena.ladders.standings import overall_standings, standings
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Ladder, Match
from botfray_arena.ratings import confidence
from botfray_arena.workers import report_worker
from tests.rigs.arena import at_once, claim, enter, finish, queue_rated, record


@pytest.fixture
def ladder(arena):
    return current_ladder("tactigonium")


@pytest.fixture
def greedy(arena):
    return house_version("tactigonium", "greedy")


def live(ratings):
    return {r.version_id: (r.live_elo, r.matches, r.points, r.predecessor_id) for r in ratings}


def play_series(first, second, wins, losses):
    for number, ranks in enumerate([(1, 2)] * wins + [(2, 1)] * losses):
        order = slice(None, None, -1 if number % 2 else 1)
        finish(queue_rated(*[first, second][order]), ranks=ranks[order])


def test_first_match_moves_live_elo_by_32(ladder, alice, greedy):
    match = finish(queue_rated(enter(alice), greedy))
    assert [(seat.live_elo, seat.elo_change) for seat in match.seats.all()] == [
        (1532, 32),
        (1468, -32),
    ]


def test_new_version_starts_from_its_predecessor(ladder, alice, greedy):
    old = enter(alice)
    finish(queue_rated(old, greedy))
    new = enter(alice)
    seat = finish(queue_rated(new, greedy), ranks=(1, 1)).seats.first()
    assert seat.live_elo - seat.elo_change == pytest.approx(1532)
    assert (new.ratings.get().predecessor, new.ratings.get().matches) == (old, 1)
    assert old.ratings.get().live_elo == 1532


@pytest.mark.django_db(transaction=True)
def test_50_results_recorded_at_once_equal_the_ledger_replayed(ladder, alice, bob, greedy):
    field, rng = [enter(alice), enter(bob), enter(bob, "other"), greedy], random.Random(1)
    for _ in range(50):
        queue_rated(*rng.sample(field, 2))
    claimed = [(claim_match("worker"), rng.choice([(1, 2), (2, 1), (1, 1)])) for _ in range(50)]
    assert all(at_once([lambda m=match, r=ranks: record(m, ranks=r) for match, ranks in claimed]))
    assert sorted(ladder.ledger.values_list("sequence", flat=True)) == list(range(1, 51))
    assert live(ladder.ratings.all()) == live(replay_ledger(ladder).values())
    assert sum(rating.matches for rating in ladder.ratings.all()) == 100


def test_voiding_takes_a_result_out_of_both_ratings(ladder, alice, greedy):
    mine = enter(alice)
    play_series(mine, greedy, wins=2, losses=1)
    refit(ladder)
    before = mine.ratings.get()
    with transaction.atomic():
        append_voiding(finish(queue_rated(mine, greedy)))
    refit(ladder)
    after = mine.ratings.get()
    assert (after.elo, after.live_elo) == pytest.approx((before.elo, before.live_elo))
    assert (after.matches, ladder.ledger.count()) == (3, 5)
    assert live(ladder.ratings.all()) == live(replay_ledger(ladder).values())


def test_rebuild_restores_ratings_from_the_ledger_alone(ladder, alice, greedy):
    for _ in range(2):
        play_series(enter(alice), greedy, wins=2, losses=1)
    refit(ladder)
    columns = (
        "version",
        "predecessor",
        "elo",
        "own_elo",
        "margin",
        "live_elo",
        "matches",
        "points",
    )
    before = set(ladder.ratings.values_list(*columns))
    retire_entry(alice, alice.account.bots.get().entries.get(status="active"))
    ladder.ratings.update(elo=0, live_elo=0, matches=99, predecessor=None)
    call_command("rebuild_ratings")
    assert set(ladder.ratings.values_list(*columns)) == before


def test_greedy_is_1500_and_a_newcomer_is_listed_before_it_is_ranked(ladder, alice, bob, greedy):
    strong, newcomer = enter(alice), enter(bob)
    play_series(strong, greedy, wins=24, losses=12)
    play_series(newcomer, greedy, wins=1, losses=1)
    refit(ladder)
    rows = {str(row.rating.version.bot): row for row in standings(ladder)}
    assert rows["house/greedy"].rating.elo == 1500
    # Two wins in three is 120 Elo, less a little for the prior.
    assert rows["alice/mybot"].rating.elo == pytest.approx(1618, abs=3)
    ranks = {name: row.rank for name, row in rows.items()}
    assert ranks == {
        "alice/mybot": 1,
        "house/greedy": 2,
        "bob/mybot": None,
        "house/random": None,
        "house/search": None,
        "house/master": None,
    }
    overall = {row.owner: row.by_game for row in overall_standings(games.every())}
    assert overall["alice"] == pytest.approx([66] + [0] * (len(games.IDS) - 1), abs=2)
    assert "bob" not in overall


def test_new_rules_start_a_new_epoch_and_keep_the_old(ladder, alice, greedy, install):
    mine = enter(alice)
    finish(queue_rated(mine, greedy))
    waiting = queue_rated(mine, greedy)
    open_ladders()
    assert current_ladder("tactigonium") == ladder
    install(replace(tactigonium.GAME, rules_version=99))
    open_ladders()
    fresh = current_ladder("tactigonium")
    assert (fresh.epoch, fresh.rules_version) == (2, 99)
    assert [row.rating.matches for row in standings(fresh)] == [0] * 5
    assert [row.rating.matches for row in standings(Ladder.objects.get(pk=ladder.pk))] == [1, 1]
    assert Match.objects.get(pk=waiting.pk).status == "cancelled"


def test_anchor_is_the_first_greedy_of_each_epoch(ladder, alice, greedy, install):
    def release(**changes):
        game = games.get("tactigonium")
        bots = [replace(bot, version=bot.version + 1) for bot in game.house_bots]
        install(replace(game, house_bots=tuple(bots), **changes))
        open_ladders()
        enter_house_bots()
        return house_version("tactigonium", "greedy")

    mine = enter(alice)
    play_series(mine, greedy, wins=2, losses=1)
    second = release()
    play_series(mine, second, wins=0, losses=2)
    third = release(rules_version=99)
    fresh = current_ladder("tactigonium")
    assert anchor_version(fresh) is None
    play_series(mine, third, wins=2, losses=1)
    call_command("rebuild_ratings")
    assert (anchor_version(ladder), anchor_version(fresh)) == (greedy, third)
    assert greedy.ratings.get().elo == third.ratings.get().elo == 1500 < second.ratings.get().elo


def test_going_back_to_a_lucky_version_is_pooled_and_played_on(ladder, alice, greedy, monkeypatch):
    monkeypatch.setattr(confidence, "SETTLED_MATCHES", 4)
    monkeypatch.setattr(confidence, "SETTLED_HOUSE_MATCHES", 0)
    lucky = enter(alice)
    play_series(lucky, greedy, wins=2, losses=2)
    refit(ladder)
    assert lucky.ratings.get().elo == lucky.ratings.get().own_elo
    for name in ("mybot", "renamed"):
        unlucky = enter(alice, name)
        play_series(unlucky, greedy, wins=1, losses=3)
        retire_entry(alice, unlucky.entries.get())
    activate_entry(alice, lucky.entries.get())
    refit(ladder)
    rating = lucky.ratings.get()
    assert rating.elo < rating.own_elo - 50
    Ladder.objects.update(last_paired_at=timezone.now())
    report_worker("worker", 1, "")
    assert {match.seats.filter(version=lucky).count() for match in fed()} == {1}


def test_result_under_other_rules_is_not_rated(ladder, alice, greedy, install):
    match = claim(queue_rated(enter(alice), greedy))
    install(replace(tactigonium.GAME, rules_version=99))
    assert record(match)
    assert not ladder.ledger.exists()


def fed():
    matchmaking.queue_ladder_matches(random.Random(1))
    return list(Match.objects.filter(status="queued", kind="ladder").order_by("pk"))


def test_house_bots_alone_play_only_in_the_demo(arena, settings):
    report_worker("worker", 1, "")
    assert fed() == []
    settings.BOTFRAY_DEMO = True
    assert fed() != []


def test_matchmaking_rotates_seats_keeps_owners_apart_and_stops_when_full(alice, bob):
    for owner, name in ((alice, "a"), (alice, "b"), (bob, "c")):
        enter(owner, name)
    assert fed() == []  # no worker is online
    report_worker("worker", 8, "")
    matches = fed()
    assert len(matches) == len(fed()) == 8 * 3
    for first, second in zip(matches[::2], matches[1::2], strict=True):
        seats = first.seats.all()
        assert [seat.version for seat in second.seats.all()] == [seats[1].version, seats[0].version]
        assert (first.seed, first.options) == (second.seed, {"random_opening": True})
        assert {seat.owner for seat in seats} != {alice.account}
    assert len({match.seed for match in matches}) == len(matches) / 2


def test_settled_ladder_rests_until_a_new_version_comes(ladder, alice, greedy, monkeypatch):
    monkeypatch.setattr(confidence, "SETTLED_MATCHES", 2)
    monkeypatch.setattr(confidence, "CONFIRMED_MATCHES", 2)
    monkeypatch.setattr(confidence, "SETTLED_HOUSE_MATCHES", 0)
    report_worker("worker", 2, "")
    play_series(enter(alice), greedy, wins=1, losses=1)
    refit(ladder)
    assert len(fed()) == 2
    cancel_matches(Match.objects.all())
    assert fed() == []
    Ladder.objects.update(last_paired_at=timezone.now() - timedelta(days=1))
    assert len(fed()) == 2
    cancel_matches(Match.objects.all())
    newcomer = enter(alice)
    matches = fed()
    assert len(matches) == 6
    assert all(match.seats.filter(version=newcomer).exists() for match in matches)


@pytest.mark.parametrize(
    ("game", "variant"), [(game.id, each.id) for game in games.every() for each in game.variants]
)
def test_every_variants_ladder_pairs_and_rates_a_newcomer(alice, game, variant, settings):
    version = enter(alice, game=game, variants=[variant])
    report_worker("worker", 1, "")
    settings.BOTFRAY_LADDER_BACKLOG = 0
    matchmaking.queue_ladder_matches(random.Random(1))
    assert not Match.objects.filter(kind="ladder").exists()
    settings.BOTFRAY_LADDER_BACKLOG = 8
    matchmaking.queue_ladder_matches(random.Random(1))
    match = finish(Match.objects.filter(kind="ladder", seats__version=version).first())
    assert [seat.version for seat in match.sides].count(version) == 1
    assert current_ladder(game, variant).ratings.get(version=version).matches == 1


def test_team_is_rated_once_and_both_its_seats_show_the_change(alice):
    mine, house = enter(alice, game="tech"), house_version("tech", "greedy")
    match = finish(queue_rated(mine, house, variant="teams"))
    assert [seat.elo_change for seat in match.seats.all()] == [32, -32, 32, -32]
    assert (mine.ratings.get().matches, mine.ratings.get().live_elo) == (1, 1532)


def test_four_sides_with_a_shared_rank_and_a_house_bot_twice(alice, bob):
    first, second = (
        enter(owner, game="tactical-tech", variants=["four"]) for owner in (alice, bob)
    )
    house = house_version("tactical-tech", "greedy")
    match = finish(queue_rated(first, house, second, house, variant="four"), ranks=(1, 3, 1, 4))
    third = 32 / 3
    changes = [seat.elo_change for seat in match.seats.all()]
    assert changes == pytest.approx([2 * third, -4 * third, 2 * third, -4 * third])
    refit(match.ladder)
    assert first.ratings.get().elo == pytest.approx(second.ratings.get().elo, abs=10)
    assert first.ratings.get().elo > house.ratings.get().elo == 1500
    assert live(match.ladder.ratings.all()) == live(replay_ledger(match.ladder).values())


def test_name_belongs_to_one_game(alice):
    enter(alice)
    with pytest.raises(BotfrayError, match="plays tactigonium"):
        enter(alice, game="tech")


@pytest.mark.parametrize("part", ["fit_ratings", "estimate_ratings"])
def test_one_ladders_failing_fit_stops_no_other(part, alice, greedy, monkeypatch, caplog):
    broken, sound = enter(alice), enter(alice, "other", "tech")
    finish(queue_rated(broken, greedy))
    finish(queue_rated(sound, house_version("tech", "greedy")))
    real = getattr(fitting, part)

    def failing(*arguments, **options):
        if any(isinstance(each, dict) and broken.pk in each for each in arguments):
            raise FloatingPointError
        return real(*arguments, **options)

    monkeypatch.setattr(fitting, part, failing)
    report_worker("test", 4, "")
    fitting.refit_stale_ladders()
    matchmaking.queue_ladder_matches()
    assert [current_ladder(game).fitted_length for game in ("tactigonium", "tech")] == [0, 1]
    assert set(Match.objects.filter(status="queued").values_list("game", flat=True)) == {"tech"}
    assert "Could not queue matches on the ladder tactigonium:classic" in caplog.text


def test_upload_is_paired_without_a_refit(ladder, alice, greedy, monkeypatch):
    report_worker("worker", 1, "")
    play_series(enter(alice), greedy, wins=3, losses=1)
    refit(ladder)
    monkeypatch.setattr(fitting, "fit_ratings", None)
    newcomer = enter(alice)
    assert any(match.seats.filter(version=newcomer).exists() for match in fed())


def fitted(ladder):
    rows = ladder.ratings.order_by("version").values_list("elo", "own_elo", "margin")
    return [figure for row in rows for figure in row]


@pytest.mark.parametrize(("dense_versions", "tolerance"), [(1_000, 0.05), (0, fitting.STALE_ELO)])
def test_fits_that_read_only_new_entries_agree_with_one_from_the_start(
    ladder, alice, greedy, monkeypatch, dense_versions, tolerance
):
    with monkeypatch.context() as patch:
        patch.setattr(fitting, "DENSE_VERSIONS", dense_versions)
        patch.setattr(fitting, "_RATINGS_A_WRITE", 1)
        for wins in (1, 4, 2):
            play_series(enter(alice), greedy, wins=wins, losses=2)
            refit(ladder)
        with transaction.atomic():
            append_voiding(Match.objects.filter(kind="ladder").first())
        refit(ladder)
    stepwise = fitted(ladder)
    fitting.rebuild_ratings(ladder)
    assert stepwise == pytest.approx(fitted(ladder), abs=tolerance)


def test_rated_match_takes_twelve_queries(ladder, alice, bob):
    versions = enter(alice), enter(bob)
    finish(queue_rated(*versions))
    queue_rated(*versions)
    with CaptureQueriesContext(connection) as captured:
        record(claim_match("worker", rng=random.Random(0)))
    assert len([each for each in captured if "SAVEPOINT" not in each["sql"]]) == 12
