"""Checks that a cluster's database, replays and metrics agree, after a chaos run."""

import httpx
from prometheus_client.parser import text_string_to_metric_families

from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from tests.rigs.commands import output_of
from tests.rigs.waiting import wait_for

_RATINGS = (
    "SELECT version_id, matches, round(points::numeric, 6), round(live_elo::numeric, 6), "
    "round(elo::numeric, 1) FROM arena_rating ORDER BY ladder_id, version_id"
)


def audit(cluster, staff, league_matches):
    """Returns figures by name, of which all but `finished` and `requeued` should be 0."""
    count = cluster.count
    wait_for(lambda: not count("arena_measurement"), "the metrics")
    wait_for(lambda: not count("arena_ladder WHERE fitted_length < ledger_length"), "the fit")
    finished = count("arena_match WHERE status = 'finished'")
    played = count("arena_match WHERE kind = 'league' AND status = 'finished'")
    rated = count("arena_match WHERE status = 'finished' AND ladder_id IS NOT NULL")
    ratings = cluster.rows(_RATINGS)
    output_of(cluster.server_command("manage", "rebuild_ratings"))
    totals = scrape(cluster.url, staff)
    # Only the doomed match, which is the one challenge, may fail. Staff must see why.
    doomed = cluster.rows("SELECT status, aborts, error FROM arena_match WHERE kind = 'challenge'")[
        0
    ]
    assert doomed[:2] == ("failed", 5), doomed
    assert "an_option_that_the_rules_refuse" in doomed[2]
    assert totals["botfray_matches_failed"] >= 1
    assert rated >= league_matches // 2
    return {
        "finished": finished,
        "requeued": int(totals["botfray_requeues_total"]),
        "league matches lost or doubled": abs(played - league_matches),
        "stuck": count("arena_match WHERE status IN ('queued', 'running', 'failed')") - 1,
        "forfeits": count("arena_seat WHERE fault <> ''"),
        "benched": count("arena_entry WHERE status = 'benched'"),
        "rated other than once": abs(count("arena_ledgerentry") - rated),
        "measured other than once": abs(totals["botfray_match_duration_seconds_count"] - finished),
        "bad replays": _bad_replays(cluster, staff),
        "ratings unlike a rebuild": len(set(ratings) ^ set(cluster.rows(_RATINGS))),
        "sandboxes left": len(cluster.sandboxes()),
    }


def scrape(url, token):
    """Returns each metric of the site, summed over its labels."""
    headers = {"Authorization": f"Bearer {token}"}
    text = httpx.get(f"{url}/metrics", headers=headers, verify=False).raise_for_status().text
    totals = {}
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            totals[sample.name] = totals.get(sample.name, 0) + sample.value
    return totals


def _bad_replays(cluster, staff):
    """Counts the replays that are missing, break the rules or differ from the recorded ranks."""
    query = "SELECT match_id, array_agg(rank ORDER BY number) FROM arena_seat WHERE rank > 0"
    bad = 0
    for match, ranks in cluster.rows(f"{query} GROUP BY match_id"):
        response = cluster.request("GET", f"matches/{match}/replay", staff)
        replay = Replay(response.content) if response.is_success else None
        bad += not (replay and verify(replay).rerun and replay.ending.outcome.ranks == ranks)
    return bad
