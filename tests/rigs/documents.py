"""Documents past each limit, and random changes to honest ones.

The tests check how they are refused, and benchmarks/documents.py what that costs. Each table maps
a name to a function that makes the document, and to words that its refusal must hold.
"""

import copy
import gzip
import struct
import tarfile
import zipfile
from functools import cache
from random import Random

import zstandard

from botfray import games
from botfray.games.tactical_tech import actions, items
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.replays.reader import Replay
from botfray.replays.writer import MAGIC, ReplayWriter
from tests.engine.bundles.archives import tar_of, with_field, zip_of

# Out of order, so that normalising has to sort them.
ACCENTS = "\u0301\u0316"


def numbered(pattern, count, between=""):
    return between.join(pattern.replace("%", f"{number:x}") for number in range(count))


TOML = {
    "long dotted key": (lambda: "a." * 15_000 + "a = 1", "limit of 8 parts"),
    "quoted dotted key": (lambda: '\'a\' . "\\"" .' * 9_000 + "a = 1", "limit of 8 parts"),
    "long header": (lambda: "[" + "a." * 130_000 + "a]", "limit of 8 parts"),
    "long array header": (lambda: "[[" + "a." * 130_000 + "a]]", "limit of 8 parts"),
    "long inline key": (lambda: "a = [{b = 1, " + "a." * 90_000 + "a = 1}]", "limit of 8 parts"),
    "long key in curly quotes": (lambda: "\u201ca\u201d." * 9_000 + "a = 1", "limit of 8 parts"),
    "keys under a long name": (
        lambda: f'[tiles."{"a" * 500_000}"]\n' + numbered("k% = 1\n", 900),
        "key is longer than the limit of 100",
    ),
    "nested arrays": (lambda: "a = " + "[" * 900_000, "limit of 16"),
    "nested inline tables": (lambda: "a = " + "{a = " * 150_000, "limit of 16"),
    "many keys": (lambda: numbered("k%=1\n", 100_000), "limit of 1,000 keys"),
    "many tables": (lambda: numbered("[k%]\n", 100_000), "limit of 20,000 tables"),
    "many dotted keys": (
        lambda: numbered("[t%]\n" + numbered("k%.a.a.a.a.a.a.a=1\n", 500), 80),
        "limit of 20,000 tables",
    ),
    "many values": (lambda: "variants = [" + "1," * 490_000 + "]", "limit of 100,000 values"),
    "huge integer": (lambda: "name = " + "9" * 900_000, "limit of 100 characters"),
    "huge hex integer": (lambda: "name = [0x" + "f" * 900_000 + "]", "limit of 100 characters"),
    "too long": (lambda: "#" * 1_000_001, "1,000,000"),
}

JSON = {
    "nested arrays": (lambda: "[" * 900_000, "limit of 16"),
    "nested objects": (lambda: '{"a":' * 150_000, "limit of 16"),
    "keys under a long name": (
        lambda: f'{{"tiles":{{"{"a" * 500_000}":{{' + numbered('"%":1', 900, ",") + "}}}",
        "key is longer than the limit of 100",
    ),
    "many keys": (lambda: "{" + numbered('"%":1', 90_000, ",") + "}", "limit of 1,000 keys"),
    "many objects": (lambda: "[" + "{}," * 300_000 + "{}]", "more than the limit of"),
    "many values": (lambda: "[" + "1," * 490_000 + "1]", "000 values"),
    "huge integer": (lambda: '{"a":' + "9" * 900_000 + "}", "limit of 100 characters"),
    "not a number": (lambda: '{"a":NaN}', "NaN is not a number"),
}


def recorded(setup, pick=lambda state, seat, rng: rng.choice(state.legal_actions(seat))):
    """The replay of a whole match, played without a referee."""
    driver, rng = MatchDriver(setup, 1), Random(1)
    writer = ReplayWriter(setup, ["bot"] * setup.seats, Limits().message())
    writer.add(driver.step)
    while driver.state.outcome is None:
        state = driver.state
        writer.add(driver.advance({seat: pick(state, seat, rng) for seat in state.to_act()}))
    return writer.finish(driver.state.outcome, [], 1)


def longest_replay():
    """500 rounds of four seats that buy and move all that they can, and never attack."""

    def pick(state, seat, rng):
        def rank(action):
            kind = actions.kind_of(action)
            if kind == actions.BUY:
                return actions.item_bought(action) not in items.UNITS, rng.random()
            last = {actions.END_PHASE: 3, actions.SELL: 4, actions.ATTACK: 5}
            return last.get(kind, 2), rng.random()

        return min(state.legal_actions(seat), key=rank)

    options = {"round_limit": 500, "starting_portal": True}
    return recorded(games.get("tactical-tech").setup("four", options=options), pick)


@cache
def short_replay():
    return recorded(games.get("tech").setup("duel"))


def sized(content):
    length, size = b"", len(content)
    while size > 127:
        length, size = length + bytes([size & 127 | 128]), size >> 7
    return length + bytes([size]) + content


def field(number, content):
    return bytes([number << 3 | 2]) + sized(content)


def replay_of(chunk=None, copies=1, header=b"", ending=b""):
    """`short_replay` with these bytes as its chunks, or after its header or ending.

    It claims other rules, so that `verify` reads it to the end.
    """
    honest = Replay(short_replay())
    honest.header.setup.rules_version = 999
    packed = zstandard.compress(honest.chunk(0).SerializeToString() if chunk is None else chunk)
    return (
        MAGIC
        + sized(field(1, honest.header.SerializeToString() + header))
        + sized(field(2, packed)) * copies
        + sized(field(3, honest.ending.SerializeToString() + ending))
    )


def step_with_frame(size):
    return field(1, field(5, b"\x08\x0f" + field(2, bytes(size))))


_IN_CHUNK, _IN_RECORDS = "50,000 fields in chunk 0", "50,000 fields in its header and ending"
REPLAYS = {
    "empty steps": (lambda: replay_of(field(1, b"") * 7_900_000), _IN_CHUNK),
    "empty decisions": (lambda: replay_of(field(1, field(1, b"") * 7_900_000)), _IN_CHUNK),
    "packed leavers": (lambda: replay_of(field(1, field(2, bytes(15_000_000)))), _IN_CHUNK),
    "unpacked leavers": (lambda: replay_of(field(1, b"\x10\x00" * 7_900_000)), _IN_CHUNK),
    "empty events": (lambda: replay_of(field(1, field(4, b"") * 7_900_000)), _IN_CHUNK),
    "empty frames": (lambda: replay_of(field(1, field(5, b"") * 7_900_000)), _IN_CHUNK),
    "unknown fields": (lambda: replay_of(b"\x78\x00" * 7_900_000), _IN_CHUNK),
    "huge frame": (
        lambda: replay_of(step_with_frame(15_000_000)),
        "256,000 bytes in one ReplayItem.message",
    ),
    "huge chunk": (lambda: replay_of(bytes(64_000_000)), "over 16,000,000 bytes"),
    "many steps": (lambda: replay_of(field(1, b"") * 49_000, 5), "200,000 steps"),
    "many chunks": (lambda: replay_of(b"", 20_001), "20,000 chunks"),
    "players": (lambda: replay_of(header=field(3, b"") * 15_000_000), _IN_RECORDS),
    "options": (lambda: replay_of(header=field(2, field(5, b"") * 15_000_000)), _IN_RECORDS),
    "sides": (lambda: replay_of(header=field(2, field(4, bytes(30_000_000)))), _IN_RECORDS),
    "faults": (lambda: replay_of(ending=field(2, b"") * 15_000_000), _IN_RECORDS),
    "scores": (lambda: replay_of(ending=field(1, field(2, bytes(30_000_000)))), _IN_RECORDS),
    "long game name": (
        lambda: replay_of(header=field(2, field(1, ACCENTS.encode() * 200_000))),
        "4,000 bytes in one Setup.game",
    ),
    "huge pack": (
        lambda: replay_of(header=field(2, field(6, b"[" + b"[]," * 9_000_000 + b"0]"))),
        "1,000,000 bytes in one Setup.pack_json",
    ),
}
# These are refused only once as much has been read as the longest match may need.
LONG_REPLAYS = {
    "many fields": (lambda: replay_of(b"\x78\x00" * 49_000, 20_000), "10,000,000 fields"),
    "bytes that no step holds": (
        lambda: replay_of(field(15, bytes(15_000_000)), 20_000),
        "2,000,000,000 bytes unpacked",
    ),
    "a frame that lasts": (
        lambda: replay_of(step_with_frame(250_000) + field(1, b"") * 40_000, 4),
        "2,000,000,000 bytes of frames",
    ),
}

BOT = {"bot.py": b"print('hello')\n", "bot.toml": b'game = "tech"\n'}


def upload_with(toml):
    return zip_of(BOT | {"bot.toml": toml})


def _zip_with_extras(count, size):
    members = [zipfile.ZipInfo(f".git/{number}") for number in range(count)]
    for member in members:
        member.extra = struct.pack("<HH", 0x7777, 0) * (size // 4)
    return zip_of(BOT | dict.fromkeys(members, b""))


def _zip_listing(copies):
    """One member, which the directory lists many times."""
    archive = zip_of({".git/a": b""})
    start, end = archive.index(b"PK\x01\x02"), archive.index(b"PK\x05\x06")
    listing = archive[start:end] * copies
    return archive[:start] + listing + struct.pack("<4s8xLL2x", b"PK\x05\x06", len(listing), start)


UPLOADS = {
    "many variants": (lambda: upload_with(f'variants = "{"," * 900_000}"'), "at most 50 items"),
    "accents in the game": (
        lambda: upload_with(f'game = "{ACCENTS * 200_000}"'),
        "at most 1000 characters",
    ),
    "accents in a path": (lambda: zip_of({ACCENTS * 16_000: b""}), "more than 1,000 characters"),
    "many folders": (
        lambda: zip_of(BOT | {f"{n}/{'a/' * 18}a": b"" for n in range(4_900)}),
        "past 25,000 folders",
    ),
    "deep junk": (
        lambda: zip_of(BOT | {f"{'ab/' * 320}.git/{n}": b"" for n in range(5_000)}),
        "more than 20 folders deep",
    ),
    "many members": (lambda: _zip_listing(100_001), "too many files"),
    "long listing": (lambda: _zip_listing(700_000), "The limit is 32 MB"),
    "long extra fields": (lambda: _zip_with_extras(200, 65_000), "over 1,024 bytes"),
    "overlapping members": (lambda: with_field(zip_of(BOT), 20, b"\0\0\1\0"), "members overlap"),
    "empty gzip parts": (lambda: gzip.compress(b"") * 1_000_000, "100,000 gzip parts"),
    "long tar header": (lambda: tar_of({"1" * 900_000: b""}, "w:gz"), "headers are too large"),
    "long GNU name": (
        lambda: tar_of({"1" * 900_000: b""}, "w:gz", format=tarfile.GNU_FORMAT),
        "headers are too large",
    ),
}

IGNORE_FILES = {
    "many patterns": (lambda: numbered("k%\n", 100_000), "line 2001: there are more than the"),
    "long pattern": (lambda: "[a]" * 300_000, "limit of 500 characters"),
    "many stars": (lambda: "*a" * 20 + "b", "limit of 5 wildcards"),
    "doubled stars": (lambda: "a**a**a**b", "limit of 5 wildcards"),
    "many folder wildcards": (lambda: "**/a/" * 20 + "b", "limit of 5 wildcards"),
}

LEAGUE = {
    "name": "Cup",
    "description": "On Fridays.",
    "game": "tech",
    "variant": "duel",
    "options": {"rounds": 3},
    "clock": {"bank": 5, "increment": 0.1},
    "entrants": ["house/greedy", "house/random"],
    "max_entrants": 8,
    "divisions": 1,
    "no_show_minutes": 5,
    "schedule": {"cron": "0 19 * * FRI", "timezone": "America/New_York"},
    "stages": [
        {"format": "swiss", "advance": 2, "rounds": 1, "tie_breaks": ["wins"]},
        {"format": "single_elimination", "best_of": 2, "minutes_a_round": 1},
    ],
}

_ODD_VALUES = [
    *(None, True, 0, -1, 1, 2, 7, 100, 2**31, 2**63, -(10**30), 0.5, 1e308, 1e-308),
    *("", " ", "a", "\0", "\ud800", "²", "٣", "9" * 4_400, "nan", "a/b@", "a/b@" + "9" * 30),
    *("0001-01-01T00:00+23:59", "2199-12-31T23:59", [], {}, [[]], [None], {"": {}}),
]
_SNIPPETS = [
    *"[]{}.,=:#\"'\\\n\r\t\0 *9",
    *('"""', "'''", "[[", "a.", "[a]\n", "%", "k%=1\n", '"%":1,', "[t%]\n", "\\u0000", "\\\\"),
    *("```\n", "\u201c", "\ufeff", ACCENTS, "1979-05-27", "07:32:00", "inf", "0x", "e9"),
]


def with_odd_value(values, rng):
    """A copy with one value, at any depth, replaced, removed or repeated."""
    values = copy.deepcopy(values)
    places, waiting = [], [values]
    while waiting:
        holder = waiting.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                waiting.append(holder[key])
    holder, key = rng.choice(places)
    roll = rng.random()
    if roll < 0.1:
        del holder[key]
    elif roll < 0.2 and isinstance(holder[key], list | str):
        holder[key] *= rng.choice([2, 30])
    elif roll < 0.4:
        other, place = rng.choice(places)
        holder[key] = copy.deepcopy(other[place])
    else:
        holder[key] = rng.choice(_ODD_VALUES)
    return values


def with_typo(text, rng):
    at = rng.randrange(len(text) + 1)
    return text[:at] + rng.choice(["", *_SNIPPETS]) + text[at + rng.randrange(3) :]


def inflated(text, rng, size):
    """The text with one short piece repeated until it has nearly `size` bytes of UTF-8."""
    at = rng.randrange(len(text) + 1)
    own = text[max(0, at - rng.choice([1, 2, 5, 20, 100])) : at]
    piece = rng.choice([own, own, rng.choice(_SNIPPETS), "".join(rng.sample(_SNIPPETS, 2))]) or "a"
    count = (size - len(text.encode())) // len(piece.replace("%", "12345").encode())
    return text[:at] + numbered(piece, count) + text[at:]


def with_damage(data, rng):
    at = rng.randrange(len(data))
    new = rng.choice([b"", b"\0", b"\xff", b"\xff" * 4, rng.randbytes(rng.randrange(1, 4))])
    return data[:at] + new + data[at + rng.choice([len(new), len(new), 1]) :]


def random_schedule(rng):
    def part(low, high, special=()):
        first, last = sorted(rng.randint(low, high) for _ in range(2))
        usual = ["*", f"{first}", f"{last}", f"{first}-{last}", f"*/{last}", f"{first}/{last}"]
        return ",".join(rng.choices([*usual, *special], k=rng.choice([1, 1, 1, 2, 5])))

    days, weekdays = ["L", "LW", "29", "31"], ["0#2", "5#5", "1L", "SUN"]
    parts = [part(0, 59), part(0, 23), part(1, 31, days), part(1, 12), part(0, 7, weekdays)]
    zones = ["UTC", "America/New_York", "Australia/Lord_Howe", "Africa/Casablanca"]
    cron = " ".join(parts)
    return {"cron": rng.choice([cron, cron, with_typo(cron, rng)]), "timezone": rng.choice(zones)}
