"""A class behind one address signs up, logs in and uploads at once, on SQLite, while matches run.

Usage: python -m benchmarks.class_sign_up [PEOPLE]

One person does it first, alone. The command fails if anybody is refused, or a match is aborted.
"""

import asyncio
import re
import secrets
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx

from tests.rigs.bots import bot_source
from tests.rigs.forms import csrf_field
from tests.rigs.stack import Stack
from tests.rigs.waiting import wait_for


async def send_form(client: httpx.AsyncClient, path: str, data: dict, **files: tuple) -> None:
    page = (await client.get(path)).raise_for_status()
    sent = await client.post(path, data=data | csrf_field(page), files=files or None)
    assert sent.status_code == 302, f"{path} answered {sent.status_code}"
    (await client.get(sent.headers["Location"])).raise_for_status()


async def join(client: httpx.AsyncClient, name: str) -> str:
    password = secrets.token_urlsafe()
    account = {"username": name, "password1": password, "password2": password}
    bot = ("bot.py", f"# By {name}.\n{bot_source()}".encode())
    try:
        await send_form(client, "/accounts/signup/", account)
        client.cookies.clear()
        await send_form(client, "/accounts/login/", {"login": name, "password": password})
        await send_form(client, "/upload/", {"game": "tactigonium", "name": "first"}, file=bot)
    except (AssertionError, httpx.HTTPError) as error:
        return str(error).partition("\n")[0] or type(error).__name__
    return "done"


async def timed(url: str, names: list[str]) -> tuple[float, Counter[str]]:
    async def join_and_watch(name: str) -> None:
        async with httpx.AsyncClient(base_url=url, timeout=300, verify=False) as client:
            outcomes[await join(client, name)] += 1
            ends.append(time.monotonic())
            # As a browser does, it keeps the bot's page up to date.
            while len(ends) < len(names):
                await asyncio.sleep(3)
                await client.get(f"/bots/{name}/first/", headers={"Botfray-Refresh": "1"})

    outcomes, ends, began = Counter[str](), list[float](), time.monotonic()
    await asyncio.gather(*map(join_and_watch, names))
    return max(ends) - began, outcomes


def main(people: int) -> None:
    busy = {"BOTFRAY_LADDER_BACKLOG": "3", "BOTFRAY_METRICS_TOKEN": "benchmark"}
    with tempfile.TemporaryDirectory() as scratch, Stack(Path(scratch), ["--demo"], busy) as site:

        def total(metric: str) -> int:
            text = httpx.get(f"{site.url}/metrics", headers={"Authorization": "Bearer benchmark"})
            return sum(int(float(n)) for n in re.findall(rf"(?m)^{metric}\S* (\S+)", text.text))

        wait_for(lambda: site.get("matches", status="finished")["items"], "a match")
        alone, _ = asyncio.run(timed(site.url, ["first"]))
        before = total("botfray_match_duration_seconds_count")
        together, outcomes = asyncio.run(timed(site.url, [f"student{n}" for n in range(people)]))
        played = total("botfray_match_duration_seconds_count") - before
        requeued = total("botfray_requeues_total")
    print(
        f"One person: {alone:.1f} s. {people} at once: {together:.1f} s, {together / alone:.0f}x."
    )
    print(f"Outcomes: {dict(outcomes)}. Matches meanwhile: {played} played, {requeued} aborted.")
    sys.exit(outcomes["done"] != people or requeued > 0)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 120)
