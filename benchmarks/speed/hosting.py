"""A real site on PostgreSQL, on which uploaded bots play rated leagues and nothing else."""

import io
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import psycopg

from tests.rigs.bots import write_bot
from tests.rigs.commands import output_of
from tests.rigs.postgres import Postgres
from tests.rigs.stack import Stack

MATCHES = "arena_match"
# With its matches put off for ever, the ladders' queue stays full, and they take no slot.
NO_LADDER_MATCHES = f"""
CREATE FUNCTION put_off() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN NEW.not_before = ''9000-01-01''; RETURN NEW; END';
CREATE TRIGGER put_off BEFORE INSERT ON {MATCHES}
    FOR EACH ROW WHEN (NEW.kind = 'ladder') EXECUTE FUNCTION put_off();
"""


@dataclass(frozen=True)
class Site:
    stack: Stack
    database: psycopg.Connection[Any]
    staff_token: str

    def enter(self, name: str, game: str, source: str) -> list[str]:
        """Uploads the bot for two owners, since a rated match needs that."""
        folder, owners = write_bot(self.stack.folder / name, source), ("alice", "bob")
        for owner in owners:
            submit = ["submit", folder, "--game", game, "--wait"]
            output_of(self.stack.botfray(self.stack.token(owner), *submit))
        return [f"{owner}/{name}" for owner in owners]

    def league(self, game: str, entrants: list[str], matches: int) -> Iterator[int]:
        """Starts one, and yields how many of its matches are over, until all are."""
        before = self._count("kind = 'league' AND status = 'finished'")
        stage = {"format": "round_robin", "best_of": matches // 2, "double": True}
        config = {"name": f"From {before}", "game": game, "stages": [stage], "rated": True}
        config["entrants"] = entrants
        self.stack.request("POST", "leagues", self.staff_token, json=config).raise_for_status()
        done = 0
        while done < matches:
            time.sleep(0.1)
            done = self._count("kind = 'league' AND status = 'finished'") - before
            assert not self._count("status = 'failed'")
            yield done
        assert not self._count("kind = 'league' AND (ladder_id IS NULL OR reason = 'forfeit')")

    def league_rate(self, game: str, entrants: list[str], matches: int) -> float:
        """Matches a second, from the request that founds the league to its last result."""
        began = time.monotonic()
        return max(self.league(game, entrants, matches)) / (time.monotonic() - began)

    def slots(self) -> list[psutil.Process]:
        children = self.stack.role("worker").children()
        return [each for each in children if "background_process" not in " ".join(each.cmdline())]

    def _count(self, condition: str) -> int:
        query = f"SELECT count(*) FROM {MATCHES} WHERE {condition}"
        return int(self.database.execute(query).fetchall()[0][0])


@contextmanager
def running_site(postgres: Postgres, slots: int) -> Iterator[Site]:
    url = postgres.new_database()
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-")))
        stack = Stack(folder, ["--slots", str(slots)], {"DATABASE_URL": url}).__enter__()
        cleanup.callback(_stop_quietly, stack)
        database = cleanup.enter_context(psycopg.connect(url, autocommit=True))
        database.execute(NO_LADDER_MATCHES)
        yield Site(stack, database, stack.token("organiser", "--staff"))


def _stop_quietly(stack: Stack) -> None:
    with redirect_stdout(io.StringIO()):
        stack.__exit__(None)
