"""Takes a class of 120 in 40 teams from its roster to its grades, on a real site.

Usage: python -m benchmarks.class_grading [TEAMS]

Each team uploads the Python starter, and plays ten matches against each of two house bots. The
gauntlet's time is set beside that which its matches took in the worker's slots.
"""

import asyncio
import csv
import re
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path

import httpx

from benchmarks.class_sign_up import send_form
from tests.rigs.stack import NO_LADDERS, Stack
from tests.rigs.waiting import wait_for

CONTEST = {"slug": "algo", "name": "Algorithms", "game": "tactigonium", "team_size": 3}
GRADING = {
    "name": "Grading",
    "contest": "algo",
    "format": "gauntlet",
    "schedule": {"deadline": True},
}
BASELINES, MATCHES, SLOTS = ["house/random", "house/greedy"], 10, 2
SETTINGS = {"BOTFRAY_DEADLINE_GRACE_SECONDS": "1", "BOTFRAY_SIGNUP": "closed"}


async def take_part(url: str, person: dict[str, str], starter: bytes | None) -> None:
    """Signs up by a roster's link, joins, and uploads if given a bot."""
    link = httpx.URL(person["link"]).path
    account = {"username": person["id"], "password1": link, "password2": link}
    async with httpx.AsyncClient(base_url=url, timeout=300, verify=False) as client:
        await send_form(client, f"/accounts/signup/?invitation={link.split('/')[2]}", account)
        await send_form(client, link, {})
        if starter:
            await send_form(
                client, "/upload/", {"owner": "contest:algo"}, file=("bot.zip", starter)
            )


async def everyone_takes_part(url: str, people: list[dict[str, str]], starter: bytes) -> None:
    await asyncio.gather(
        *(take_part(url, p, None if n % 3 else starter) for n, p in enumerate(people))
    )


def main(teams: int) -> None:
    seconds: dict[str, float] = {}

    @contextmanager
    def timed(step: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        seconds[step] = time.monotonic() - began
        print(f"{step}: {seconds[step]:.2f} s", flush=True)

    with (
        tempfile.TemporaryDirectory() as scratch,
        Stack(Path(scratch), [], NO_LADDERS | SETTINGS) as site,
    ):
        teacher = site.token("teacher", "--staff")

        def call(method: str, route: str, **options: object) -> httpx.Response:
            return site.request(method, route, teacher, **options).raise_for_status()

        def table(name: str) -> list[dict[str, str]]:
            return list(csv.DictReader(call("GET", f"contests/algo/{name}").text.splitlines()))

        call("POST", "contests", json=CONTEST | {"closes_at": "2199-01-01 12:00"})
        league = call("POST", "leagues", json=GRADING | {"baselines": BASELINES}).json()["id"]
        rows = (f"s{n},s{n}@example.org,Team {n // 3}\n" for n in range(3 * teams))
        roster = {"file": "".join(["id,email,team\n", *rows]).encode()}
        for step in ("Importing the roster", "Importing it again"):
            with timed(step):
                call("POST", "contests/algo/roster", files=roster)
        starter = call("GET", "starters/tactigonium/python").content
        with timed("Signing up, joining and uploading, all at once, and the trials"):
            asyncio.run(everyone_takes_part(site.url, table("invitations.csv"), starter))
            wait_for(lambda: all(row["version"] for row in table("grades.csv")), "the trials", 900)
        with timed("The gauntlet"):
            call("PATCH", "contests/algo", json={"closes_at": datetime.now(UTC).isoformat()})
            while call("GET", f"leagues/{league}").json()["status"] != "finished":
                time.sleep(1)
        with timed("grades.csv"):
            grades = table("grades.csv")
        with timed("sources.zip"):
            names = zipfile.ZipFile(
                BytesIO(call("GET", "contests/algo/sources.zip").content)
            ).namelist()
        metrics = httpx.get(
            f"{site.url}/metrics", headers={"Authorization": f"Bearer {teacher}"}
        ).text
    played, in_slots = (
        float(re.findall(rf'duration_seconds_{figure}{{kind="league"}} (\S+)', metrics)[0])
        for figure in ("count", "sum")
    )
    field = teams + len(BASELINES)
    round_robin = MATCHES * field * (field - 1) // 2
    share, overhead = played / round_robin, seconds["The gauntlet"] * SLOTS / in_slots
    print(f"In all: {sum(seconds.values()):.0f} s, with {SLOTS} slots.")
    print(f"Matches: {played:.0f}, which is {share:.3f} of a round robin's {round_robin:,}.")
    print(f"The gauntlet took {overhead:.2f}x its matches' own time.")
    graded, folders = (
        sum(row["status"] == "graded" for row in grades),
        sum(n.endswith("/bot.py") for n in names),
    )
    print(f"Graded: {graded} students. Sources: {folders} teams.")
    sys.exit((graded, folders) != (3 * teams, teams))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
