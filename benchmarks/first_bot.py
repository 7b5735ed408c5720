"""From a site's address and an empty environment to a rated bot, and each starter's first try.

Usage: python -m benchmarks.first_bot

The yardstick is pip installing numpy and grpcio alone. No pip here has a cache.
"""

import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from botfray.starters import LANGUAGES
from tests.rigs.commands import output_of, run
from tests.rigs.stack import NO_LADDERS, Stack
from tests.rigs.waiting import wait_for

GAME = "tactigonium"


@contextmanager
def timed(what: str, yardstick: float) -> Iterator[None]:
    start = time.monotonic()
    yield
    seconds = time.monotonic() - start
    print(f"{what:<44} {seconds:5.1f} s  {seconds / yardstick:4.1f} x", flush=True)


def install(folder: Path, *what: str) -> float:
    """Returns the seconds that pip takes, in a new environment."""
    output_of(run("python", "-m", "venv", folder))
    start = time.monotonic()
    output_of(run("pip", "install", "--no-cache-dir", *what, programs=folder / "bin"))
    return time.monotonic() - start


def first_bot(site: Stack, folder: Path, yardstick: float) -> None:
    token = site.token("alice")
    here = {"programs": folder / "laptop/bin", "cwd": folder}
    here["environment"] = {"XDG_CONFIG_HOME": str(folder)}
    with timed("From the address to a rating", yardstick):
        url = re.search(r"pip install (\S+)", httpx.get(site.url).text)[1]
        seconds = install(folder / "laptop", url)
        print(f"{'Installing the client':<44} {seconds:5.1f} s  {seconds / yardstick:4.1f} x")
        for command in (
            ["new", "mybot", "--game", GAME],
            ["play", GAME, "mybot", "greedy"],
            ["login", "--token", token],
            ["submit", "mybot", "--wait"],
        ):
            output_of(run("botfray", *command, **here))
        wait_for(lambda: (site.ladder_row("alice/mybot") or {}).get("matches"), "a rating")


def first_trial(site: Stack, token: str, language: str, yardstick: float) -> None:
    starter = site.request("GET", f"starters/{GAME}/{language}").content
    with timed(f"The {language} starter's build and trial", yardstick):
        sent = site.request("POST", "bots", token, files={"file": ("bot.zip", starter)}).json()

        def status() -> str:
            return site.get(f"versions/{sent['id']}")["entries"][0]["status"]

        wait_for(lambda: status() != "trial", "the trial")
    assert status() == "active"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yardstick = install(folder / "yardstick", "numpy", "grpcio")
        print(f"{'Installing numpy and grpcio':<44} {yardstick:5.1f} s")
        with Stack(folder, environment={"BOTFRAY_GAMES": GAME}) as site:
            first_bot(site, folder, yardstick)
        with Stack(folder, environment=NO_LADDERS) as site:
            token = site.token("bob", "--staff")
            for language in LANGUAGES:
                first_trial(site, token, language, yardstick)


if __name__ == "__main__":
    main()
