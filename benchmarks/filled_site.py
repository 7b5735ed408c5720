"""A scratch site with as many finished, rated matches as a benchmark needs.

It is on SQLite, unless DATABASE_URL names an empty PostgreSQL database.
"""

import atexit
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

from botfray_webui.server.bootstrap import prepare_database, start_django

_folder = Path(tempfile.mkdtemp(prefix="botfray-benchmark-"))
atexit.register(shutil.rmtree, _folder)
prepare_database(start_django(_folder, "benchmark"))

from django.db import connection, transaction  # noqa: E402
from django.db.models import Model  # noqa: E402

from botfray_arena.ladders.epochs import current_ladder  # noqa: E402
from botfray_arena.matches.queueing import MatchSpec, queue_match  # noqa: E402
from botfray_arena.models import Bot, Entry, LedgerEntry, Match, Rating, Seat, User, Version  # noqa: E402

LADDER = current_ladder("tactigonium")
SPEC = MatchSpec(Match.Kind.LADDER, LADDER.game, LADDER.variant, ladder=LADDER)


def add_versions(bots: int, versions_a_bot: int) -> list[Version]:
    return add_uploads([bot for bot in range(bots) for _ in range(versions_a_bot)])


@transaction.atomic
def add_uploads(bot_numbers: list[int]) -> list[Version]:
    """Adds a rated version for each number, in this order. Each bot has an owner of its own."""
    bots, counts, taken = {}, Counter[int](), Rating.objects.count()
    for number in dict.fromkeys(bot_numbers):
        owner = User.objects.create(username=f"owner{taken + number}")
        bots[number] = Bot.objects.create(owner=owner.account, name="bot", game=LADDER.game)
    versions = []
    for number in bot_numbers:
        counts[number] += 1
        versions.append(Version(bot=bots[number], number=counts[number], runtime="python"))
    Version.objects.bulk_create(versions)
    ratings, newest = [], {}
    for version in versions:
        earlier, newest[version.bot_id] = newest.get(version.bot_id), version
        ratings.append(Rating(ladder=LADDER, version=version, predecessor=earlier, matches=99))
    Rating.objects.bulk_create(ratings)
    Entry.objects.bulk_create(
        Entry(
            version=version,
            bot=version.bot,
            variant=LADDER.variant,
            status="active" if newest[version.bot_id] is version else "retired",
        )
        for version in versions
    )
    return versions


def add_matches(versions: list[Version], count: int, rng: Random) -> None:
    add_results([(rng.sample(versions, 2), rng.choice([(1, 2), (2, 1)])) for _ in range(count)])


@transaction.atomic
def add_results(results: Sequence[tuple[Sequence[Version], Sequence[int]]]) -> None:
    """Copies one real row of each kind, with other bots and results, by plain SQL for speed."""
    count, (versions, _), tables = len(results), results[0], results[1:]
    model = queue_match(SPEC, versions[:2])
    Match.objects.filter(pk=model.pk).update(status="finished", finished_at=model.created_at)
    LADDER.refresh_from_db()
    start = LADDER.ledger_length + 1
    entry = LedgerEntry.objects.create(
        ladder=LADDER, sequence=start, match=model, sides=[[versions[0].pk, 1], [versions[1].pk, 2]]
    )
    ids = range(model.pk + 1, model.pk + count)
    _copy(model, ["id"], [(pk,) for pk in ids])
    _copy(
        Seat.objects.filter(match=model)[0],
        [
            "match_id",
            "number",
            "side",
            "version_id",
            "bot_id",
            "owner_id",
            "rank",
            "points",
            "fault",
        ],
        [
            (
                pk,
                n,
                n,
                v.pk,
                v.bot_id,
                v.bot.owner_id,
                ranks[n],
                2 - ranks[n],
                "crash" * (pk % 97 == n),
            )
            for pk, (pair, ranks) in zip(ids, tables, strict=True)
            for n, v in enumerate(pair)
        ],
    )
    _copy(
        entry,
        ["match_id", "sequence", "sides"],
        [
            (pk, start + pk - model.pk, f"[[{a.pk}, {ranks[0]}], [{b.pk}, {ranks[1]}]]")
            for pk, ((a, b), ranks) in zip(ids, tables, strict=True)
        ],
    )
    LADDER.ledger_length = start + count - 1
    LADDER.save()
    _catch_up(ids[-1])


@transaction.atomic
def add_queued_matches(versions: list[Version], count: int, rng: Random) -> None:
    model = queue_match(SPEC, versions[:2])
    ids = range(model.pk + 1, model.pk + count)
    _copy(model, ["id", "place"], [(pk, pk) for pk in ids])
    _copy(
        Seat.objects.filter(match=model)[0],
        ["match_id", "number", "side", "version_id", "bot_id", "owner_id"],
        [
            (pk, n, n, v.pk, v.bot_id, v.bot.owner_id)
            for pk in ids
            for n, v in enumerate(rng.sample(versions, 2))
        ],
    )
    _catch_up(ids[-1])


def _catch_up(last_match: int) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT setval('arena_match_id_seq', %s)", [last_match])
            cursor.execute("ANALYZE")


def _copy(original: Model, changed: list[str], rows: list[tuple[object, ...]]) -> None:
    table = original._meta.db_table
    kept = [f.column for f in original._meta.concrete_fields if f.column not in (*changed, "id")]
    names = [f'"{name}"' for name in (*changed, *kept)]
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT {', '.join(names[len(changed) :])} FROM {table} WHERE id = {original.pk}"
        )
        same = cursor.fetchone()
        insert = (
            f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
        )
        cursor.executemany(insert, ((*row, *same) for row in rows))
