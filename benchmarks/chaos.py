"""A league, a contest and their mail and webhooks on three workers, while every part of the
cluster is killed, frozen or cut off.

python -m benchmarks.chaos [--matches 1000] [--seed 1]
"""

import argparse
import csv
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from tests.rigs.audit import audit
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.chaos import SETTINGS, TIES, Chaos
from tests.rigs.cluster import Cluster
from tests.rigs.commands import output_of
from tests.rigs.object_store import ObjectStore
from tests.rigs.receivers import LOOPBACK, Inbox, Receiver, mail_server
from tests.rigs.waiting import wait_for

STUDENTS, BASELINES, GAUNTLET_MATCHES = 6, ["house/random", "house/greedy"], 10
CONTEST_SETTINGS = {"BOTFRAY_WEBHOOK_NETWORKS": LOOPBACK, "BOTFRAY_DEADLINE_GRACE_SECONDS": "1"}
CONFIRM = """
from allauth.account.models import EmailAddress
from botfray_arena.models import User
for user in User.objects.filter(username__startswith="student"):
    EmailAddress.objects.create(user=user, email=f"{user}@example.org", primary=True, verified=True)
"""


class Contest:
    """A class whose deadline falls among the strikes. Each student has mail and a webhook."""

    def __init__(self, cluster: Cluster, staff: str, receiver: Receiver, inbox: Inbox) -> None:
        self.cluster, self.staff, self.receiver, self.inbox = cluster, staff, receiver, inbox
        self.announced: list[str] = []
        self.tried = 0

    def call(self, method: str, route: str, token: str = "", **options: object) -> httpx.Response:
        response = self.cluster.request(method, route, token or self.staff, **options)
        return response.raise_for_status()

    def table(self, name: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.call("GET", f"contests/algo/{name}").text.splitlines()))

    def open(self, seconds: float) -> None:
        cluster, bot = self.cluster, write_bot(self.cluster.folder / "homework", bot_source())
        contest = {"slug": "algo", "name": "Algorithms", "game": "tactigonium"}
        self.call("POST", "contests", json=contest | {"closes_at": "2199-01-01 12:00"})
        grading = {"name": "Grading", "contest": "algo", "format": "gauntlet"}
        self.call(
            "POST",
            "leagues",
            json=grading | {"baselines": BASELINES, "schedule": {"deadline": True}},
        )
        roster = "id,email\n" + "".join(f"{n},student{n}@example.org\n" for n in range(STUDENTS))
        self.call("POST", "contests/algo/roster", files={"file": roster.encode()})
        tokens = [cluster.token(f"student{number}") for number in range(STUDENTS)]
        output_of(cluster.server_command("manage", "shell", "-c", CONFIRM))
        for token, row in zip(tokens, self.table("invitations.csv"), strict=True):
            self.call(
                "POST", "contests/algo/join", token, json={"code": row["link"].split("/")[-2]}
            )
            self.call("PATCH", "notifications", token, json={"mail": {"announcement": True}})
            output_of(cluster.botfray(token, "submit", bot, "--contest", "algo", "--wait"))
            owner = self.call("GET", "contests/algo", token).json()["my_team"]
            self.call("POST", "webhooks", token, json={"url": self.receiver.url, "owner": owner})
        deadline = datetime.now(UTC) + timedelta(seconds=seconds)
        self.call("PATCH", "contests/algo", json={"closes_at": deadline.isoformat()})

    def announce(self) -> None:
        """Posts one if the site answers. The strikes that follow meet its deliveries."""
        self.tried += 1
        text = f"Bulletin {self.tried}."
        with suppress(httpx.HTTPError):
            self.call("POST", "contests/algo/announcements", json={"text": text})
            self.announced.append(text)

    def audit(self) -> dict[str, int]:
        """Returns figures by name, of which all but those of deliveries should be 0."""
        cluster, calls = self.cluster, self.receiver.calls
        wait_for(
            lambda: not cluster.count("arena_delivery WHERE status = 'pending'"), "the mail", 900
        )
        ids = Counter(call.headers["webhook-id"] for call in calls)
        missed = 0
        for text in self.announced:
            hooked = {call.headers["webhook-id"] for call in calls if text in call.body.decode()}
            mailed = {mail.receivers[0] for mail in self.inbox if text in mail.get_content()}
            missed += abs(STUDENTS - len(hooked)) + abs(STUDENTS - len(mailed))
        to_webhooks = cluster.count("arena_delivery WHERE webhook_id IS NOT NULL")
        champions = cluster.count("arena_event WHERE kind = 'champion'")
        return {
            "deliveries": cluster.count("arena_delivery"),
            "deliveries that called a webhook again": ids.total() - len(ids),
            "failed deliveries": cluster.count("arena_delivery WHERE status = 'failed'"),
            "webhook calls that never came": abs(to_webhooks - len(ids)),
            "announcements that a student missed": missed,
            "champions told twice": max(0, champions - cluster.count("arena_season")),
            "students not graded": sum(r["status"] != "graded" for r in self.table("grades.csv")),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    best_of, began = arguments.matches // TIES, time.monotonic()
    folder = Path(tempfile.mkdtemp(prefix="botfray-chaos-"))
    print(f"Each role's log is in {folder}.", flush=True)
    with (
        Receiver() as receiver,
        mail_server() as inbox,
        ObjectStore() as store,
        Cluster(
            folder, store, 3, SETTINGS | CONTEST_SETTINGS | {"BOTFRAY_EMAIL_URL": inbox.url}
        ) as cluster,
    ):
        chaos = Chaos(cluster, arguments.seed)
        contest = Contest(cluster, chaos.staff, receiver, inbox)
        chaos.kill_redis_in_a_long_match(seconds=20)
        with chaos.league(best_of):
            contest.open(seconds=arguments.matches / 5)
            while not chaos.is_over():
                contest.announce()
                chaos.strike_round(pause=6)
            # Its ladder would go on for a day.
            cluster.rows(
                "UPDATE arena_contest SET closes_at = closes_at - interval '2 days' RETURNING id"
            )
        graded = STUDENTS * len(BASELINES) * GAUNTLET_MATCHES
        books = audit(cluster, chaos.staff, TIES * best_of + graded) | contest.audit()
    print(f"{chaos.struck.total()} strikes in {time.monotonic() - began:.0f} s")
    for name, count in [*sorted(chaos.struck.items()), *books.items()]:
        print(f"{count:>8.0f}  {name}")
    counts = ("finished", "requeued", "deliveries")
    sys.exit(any(count for name, count in books.items() if not name.startswith(counts)))


if __name__ == "__main__":
    main()
