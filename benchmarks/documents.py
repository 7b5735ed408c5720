"""The CPU time and memory that hostile documents take, beside an honest one of each kind.

Usage: python -m benchmarks.documents [RANDOM_DOCUMENTS [KIND...]]

Each kind gets the documents past its limits, some that stay just inside them, and random ones, in
which a piece of an honest document is repeated to the size limit. Each is read in a process of its
own, under limits. Exits with 1 if one ends in anything but a result or a refusal. Needs Linux.
"""

import gzip
import io
import json
import multiprocessing
import re
import resource
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from benchmarks import filled_site  # noqa: F401 (starts Django)

# isort: split
from django.db import connection
from django.utils import timezone

from botfray import games
from botfray.bundles.bundle import open_bundle
from botfray.documents import validate
from botfray.errors import BotfrayError
from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from botfray.replays.viewing import standalone_page
from botfray.rules import packs
from botfray.sdk import bridge
from botfray_arena.accounts.users import ensure_user
from botfray_arena.formats.config import Schedule
from botfray_webui.backups.restoring import restore_backup
from tests.engine.bundles.archives import tar_of, zip_of
from tests.rigs import documents as rig
from tests.rigs.document_routes import document_routes

SIZE = 990_000
MOST_SECONDS, MOST_BYTES = 120, 4 * 2**30
RAID = games.get("tag-raid")
RAID_TOML, RAID_JSON = (RAID.folder / "pack.toml").read_text(), RAID.setup().pack.json
BACKUP = Path(__file__).parents[1] / "tests/releases/0.1.0/backup.tar.gz"

Make = Callable[[], str | bytes]


@dataclass(frozen=True)
class Kind:
    read: Callable[[Path], object]
    honest: Make
    hostile: dict[str, Make]
    random: Callable[[Random], str | bytes] | None = None


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the most that the process grew
    error: str = ""


def in_child(work: Callable[[], Any]) -> Any:
    """Returns None if the process died."""

    def run() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
        results.put(work())

    connection.close()
    forking = multiprocessing.get_context("fork")
    results, child = forking.SimpleQueue(), forking.Process(target=run)
    child.start()
    child.join()
    return None if results.empty() else results.get()


def measure(read: Callable[[Path], object], make: Make) -> Cost:
    def peak() -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024

    def write() -> int:
        made = make()
        return path.write_bytes(made if isinstance(made, bytes) else made.encode())

    def timed() -> Cost:
        packs.pack_from_toml.cache_clear()
        packs.pack_from_json.cache_clear()
        before, began, problem = peak(), time.process_time(), ""
        try:
            read(path)
        except BotfrayError:
            pass
        except Exception as error:
            problem = repr(error)[:200]
        return Cost(time.process_time() - began, peak() - before, problem)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "document")
        assert in_child(write) is not None
        return in_child(timed) or Cost(MOST_SECONDS, 0, "The process died.")


def makers(table: dict[str, tuple[Make, str]]) -> dict[str, Make]:
    return {name: make for name, (make, _) in table.items()}


def read_upload(path: Path) -> None:
    open_bundle(path, path.with_name("files"), label="bot.zip").write_zip(path.with_name("zip"))


def read_ignore_file(path: Path) -> None:
    folder = path.with_name("bot")
    folder.mkdir()
    path.rename(folder / ".gitignore")
    for name, content in (rig.BOT | {f"{'a' * 30}{n}": b"" for n in range(100)}).items():
        (folder / name).write_bytes(content)
    open_bundle(folder, path.with_name("files"))


def read_schedule(path: Path) -> None:
    schedule = validate(Schedule, json.loads(path.read_text()), "Schedule")
    schedule.starts(timezone.now(), 100)
    str(schedule)


def read_lines(path: Path) -> None:
    with path.open() as sys.stdin, redirect_stderr(io.StringIO()):
        list(bridge.requests_of_bot())


def backup_with(changes: dict[str, bytes]) -> bytes:
    with tarfile.open(BACKUP) as archive:
        files = {each.name: archive.extractfile(each).read() for each in archive}
    return gzip.compress(tar_of(files | changes), 1)


TOML = makers(rig.TOML) | {
    "99,000 unknown keys": lambda: ("[[tools]]\n" + rig.numbered("k%=1\n", 999)) * 99,
    "20,000 tables": lambda: rig.numbered("[k%]\n", 19_999),
    "deep keys under deep headers": lambda: rig.numbered(
        "[%.a.a.a.a.a.a.a]\n" + rig.numbered("k%.a.a.a.a.a.a.a=1\n", 900), 3
    ),
    "500,000 comments": lambda: "#\n" * (SIZE // 2),
}


def toml_packs() -> Kind:
    return Kind(
        lambda path: RAID.parse_pack(path.read_bytes(), "pack.toml"),
        lambda: RAID_TOML,
        TOML,
        lambda rng: rig.inflated(RAID_TOML, rng, SIZE),
    )


def json_packs() -> Kind:
    unknown = {"tools": [dict.fromkeys(map(str, range(999)), 1)] * 99}
    return Kind(
        lambda path: RAID.restore_pack(path.read_text()),
        lambda: RAID_JSON,
        makers(rig.JSON) | {"99,000 unknown keys": lambda: json.dumps(unknown)},
        lambda rng: rig.inflated(RAID_JSON, rng, SIZE),
    )


def uploads() -> Kind:
    def with_junk(name: str, count: int) -> dict[str, bytes]:
        return rig.BOT | {f".git/{number}{name}": b"" for number in range(count)}

    def honest() -> bytes:
        data = {f"data/{number}": Random(number).randbytes(4_000) for number in range(4_990)}
        return zip_of(with_junk("0" * 60, 10_000) | data)

    inside = {
        "32 MB of names": lambda: zip_of(with_junk("/ab" * 320, 32_000)),
        "32 MB of accents": lambda: zip_of(with_junk(f"/{rig.ACCENTS * 60}" * 8, 16_000)),
        "99,000 tar members": lambda: tar_of(with_junk("", 99_000), "w:gz"),
        "tar names of digits": lambda: tar_of(with_junk("1" * 14_000, 2_000), "w:gz"),
        "511 MB of zeros": lambda: zip_of(rig.BOT | {"a": bytes(511 * 2**20)}),
        "100 MB of gzip padding": lambda: tar_of(rig.BOT, "w:gz") + bytes(100_000_000),
    }
    manifest = 'game = "tech"\nvariants = ["duel"]\n'
    return Kind(
        read_upload,
        honest,
        makers(rig.UPLOADS) | inside,
        lambda rng: rig.upload_with(rig.inflated(manifest, rng, SIZE)),
    )


def ignore_files() -> Kind:
    usual = rig.numbered("*.k%\nbuild%/\n**/[Cc]ache%/*\n", 100)
    return Kind(
        read_ignore_file,
        lambda: usual,
        makers(rig.IGNORE_FILES) | {"five wildcards": lambda: "*a*a*a*a*ab"},
        lambda rng: rig.inflated(usual, rng, SIZE),
    )


def replays(use: Callable[[Replay], object] = verify) -> Kind:
    def repeat_a_piece(rng: Random) -> bytes:
        chunk = Replay(rig.short_replay()).chunk(0)
        at = rng.randrange(len(chunk.steps))
        step = chunk.steps[at]
        for name in rng.sample(["decisions", "events", "frames"], rng.randrange(3)):
            step.ClearField(name)
        piece, count = step.SerializeToString(), 10 ** rng.randrange(1, 5)
        # Messages that are written one after another merge, and their lists grow.
        steps = rng.choice([rig.field(1, piece) * count, rig.field(1, piece * count)])
        return rig.replay_of(steps, rng.choice([1, 10]))

    return Kind(
        lambda path: use(Replay.open(path)),
        rig.longest_replay,
        makers(rig.REPLAYS | rig.LONG_REPLAYS),
        repeat_a_piece,
    )


def replay_pages() -> Kind:
    return replays(standalone_page)


def schedules() -> Kind:
    rare = ("* 2 * 3 0#2", "0 0 29 2 *", "* * */31 2 1#5", "* * */20 * 1L", "0 0 * 2 1#5")
    return Kind(
        read_schedule,
        lambda: json.dumps(rig.LEAGUE["schedule"]),
        {
            cron: partial(json.dumps, {"cron": cron, "timezone": "America/New_York"})
            for cron in rare
        },
        lambda rng: json.dumps(rig.random_schedule(rng)),
    )


def bridge_lines() -> Kind:
    def in_a_move(make: Make) -> str:
        return f'{{"move":{{"note":{make()!s}}}}}'

    move = '{"move":{"turn_id":1,"action":2,"note":"a"}}\n'
    return Kind(
        read_lines,
        lambda: move * (SIZE // len(move)),
        {name: partial(in_a_move, make) for name, make in makers(rig.JSON).items()},
        lambda rng: rig.inflated(move, rng, SIZE),
    )


def backups() -> Kind:
    """The scratch site is in use, so a backup is examined and not loaded."""
    users = "tables/arena_user.jsonl"
    hostile = {
        "long header": lambda: backup_with({"files/" + "1" * 100_000_000: b""}),
        "long row": lambda: backup_with({users: b" " * 400_000_000}),
        "row of lists": lambda: backup_with({users: b"[" + b"[]," * 10_000_000}),
        "row of numbers": lambda: backup_with({users: b"[" + b"1," * 15_000_000}),
        "nested manifest": lambda: backup_with({"manifest.json": b"[" * SIZE}),
    }
    return Kind(partial(restore_backup, replace=False), BACKUP.read_bytes, hostile)


def routes() -> Kind:
    known = document_routes(ensure_user("alice"))
    raid = {"game": RAID.id, "variant": "standard", "options": {}, "pack": RAID_TOML}
    for route in known.values():
        assert route.send(route.honest).status_code < 400, route.path

    def send(path: Path) -> None:
        name, values = json.loads(path.read_text())
        status = known[name].send(values).status_code
        assert status < 500, f"{name} answered {status}"

    def with_body(name: str, make: Make) -> str:
        return json.dumps([name, make()])

    def with_value(name: str, key: str, make: Make) -> str:
        game = raid if key == "pack" and known[name].is_json else {}
        return json.dumps([name, known[name].honest | game | {key: make()}])

    def random_request(rng: Random) -> str:
        name = rng.choice(list(known))
        honest, roll = known[name].honest, rng.random()
        if roll < 0.3:
            return json.dumps([name, rig.with_odd_value(honest, rng)])
        if roll < 0.5 and known[name].is_json:
            return json.dumps([name, rig.inflated(json.dumps(honest), rng, SIZE)])
        key = rng.choice(list(honest))
        return with_value(name, key, partial(rig.inflated, str(honest[key]), rng, SIZE // 3))

    hostile, accents = {}, {"accents": lambda: rig.ACCENTS * 100_000}
    for name, route in known.items():
        for key in route.honest:
            for shape, make in (accents | (TOML if key in ("pack", "file") else {})).items():
                hostile[f"{name}, {key}: {shape}"] = partial(with_value, name, key, make)
        for shape, make in makers(rig.JSON if route.is_json else {}).items():
            hostile[f"{name}: {shape}"] = partial(with_body, name, make)
    honest = partial(with_value, "POST leagues/preview", "pack", lambda: RAID_TOML)
    return Kind(send, honest, hostile, random_request)


KINDS = (
    *(toml_packs, json_packs, uploads, ignore_files, replays, replay_pages, schedules),
    *(bridge_lines, backups, routes),
)


def main() -> None:
    count, wanted = int(sys.argv[1]) if len(sys.argv) > 1 else 100, sys.argv[2:]
    errors = []
    print("| Kind | Documents | Honest | Most time | Most memory |\n|---|---|---|---|---|")
    for make_kind in [each for each in KINDS if each.__name__ in wanted or not wanted]:
        name, kind = make_kind.__name__, make_kind()
        randoms = range(count if kind.random else 0)
        cases = kind.hostile | {f"seed {n}": partial(kind.random, Random(n)) for n in randoms}
        honest = measure(kind.read, kind.honest)
        costs = {case: measure(kind.read, make) for case, make in cases.items()}
        errors += [
            f"{name}, {case}: {cost.error}"
            for case, cost in (costs | {"honest": honest}).items()
            if cost.error
        ]
        slowest = max(costs, key=lambda case: costs[case].seconds)
        largest = max(costs, key=lambda case: costs[case].megabytes)
        seconds, megabytes = costs[slowest].seconds, costs[largest].megabytes
        print(
            f"| {name} | {len(costs)} | {honest.seconds:.3f} s, {honest.megabytes:.0f} MB "
            f"| {seconds / honest.seconds:.1f} ({slowest}) "
            f"| {megabytes / honest.megabytes:.1f} ({largest}) |",
            flush=True,
        )
    sys.exit("\n".join(errors) or 0)


if __name__ == "__main__":
    main()
