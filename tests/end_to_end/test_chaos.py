"""A short chaos run. benchmarks/chaos.py is the long one."""

import json

import pytest

from tests.rigs.audit import audit
from tests.rigs.chaos import SETTINGS, TIES, Chaos
from tests.rigs.cluster import Cluster
from tests.rigs.commands import run

BEST_OF = 2


@pytest.mark.xdist_group("storage")
@pytest.mark.timeout(600)
def test_no_match_is_lost_or_doubled_whatever_is_killed(tmp_path, object_store):
    with Cluster(tmp_path, object_store, 2, SETTINGS) as cluster:
        chaos = Chaos(cluster, seed=1)
        chaos.kill_redis_in_a_long_match(seconds=3)
        with chaos.league(BEST_OF):
            chaos.strike_round(pause=0.5)
        books = audit(cluster, chaos.staff, TIES * BEST_OF)
        for role in ("worker", "beat", "gateway"):
            folder = tmp_path / {"worker": "worker-0"}.get(role, role)
            assert run("botfray-server", "alive", role, "--data", folder).returncode == 0
    assert books.pop("finished") > TIES * BEST_OF
    assert books.pop("requeued") > 5
    assert books == dict.fromkeys(books, 0)
    # No role kept a bundle or a replay but in the object store, and in a worker's cache.
    assert not list(tmp_path.glob("*/files/*"))
    lines = [json.loads(line) for each in cluster.workers for line in each.output.splitlines()]
    endings = [line for line in lines if line["message"].startswith("Finished")]
    assert len({line["match"] for line in endings}) > TIES
