"""The limits on the shape of each kind of document, and a quick fuzz of their readers."""

import gzip
import json
import subprocess
import sys
import tomllib
from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from botfray import documents, games, registry, wire
from botfray.bundles.bundle import open_bundle
from botfray.cli.organising import read_settings_file
from botfray.documents import parse_json, parse_toml
from botfray.errors import BotfrayError, MatchAbortedError
from botfray.referee.limits import Limits
from botfray.referee.verification import verify
from botfray.replays import limits, reader, viewing, writer
from botfray.replays.reader import Replay
from botfray.replays.viewing import closing_words
from tests.engine.bundles.archives import tar_of, zip_of
from tests.rigs import documents as rig

PACKED = [game for game in games.every() if game.pack_model]
TECH = games.get("tech")
SUMS = sorted(
    {n for n in vars(limits) if n.startswith("MAX_")} - {"MAX_ITEM_BYTES", "MAX_TEXT_BYTES"}
)


@pytest.fixture
def receive(tmp_path_factory):
    def open_it(content, **hints):
        folder = tmp_path_factory.mktemp("upload")
        (folder / "bot.zip").write_bytes(content)
        return open_bundle(folder / "bot.zip", folder / "files", **hints)

    return open_it


def refusal(read, *arguments, **options):
    with pytest.raises(BotfrayError) as caught:
        read(*arguments, **options)
    return str(caught.value)


def refusals_among(count, attempt):
    """Any error but our own fails the test."""
    rng, passed = Random(1), 0
    for _ in range(count):
        with suppress(BotfrayError):
            attempt(rng)
            passed += 1
    return count - passed


@pytest.mark.parametrize("shape", rig.TOML)
def test_toml_past_a_limit_is_refused_by_name_wherever_it_is_read(shape, receive, tmp_path):
    make, words = rig.TOML[shape]
    data = make().encode()
    (tmp_path / "cup.toml").write_bytes(data)
    assert words in refusal(TECH.parse_pack, data, "pack.toml")
    assert words in refusal(receive, rig.upload_with(data))
    assert words in refusal(read_settings_file, tmp_path / "cup.toml")


@pytest.mark.parametrize("shape", rig.JSON)
def test_json_past_a_limit_is_refused_by_name_in_a_pack_and_in_a_replay(shape):
    make, words = rig.JSON[shape]
    assert words in refusal(TECH.restore_pack, make())
    replay = Replay(rig.replay_of(header=rig.field(2, rig.field(6, make().encode()))))
    assert words in refusal(viewing.standalone_page, replay)


def test_thousands_of_mistakes_are_not_listed():
    text = json.dumps({"tools": [dict.fromkeys(map(str, range(999)), 1)] * 9})
    assert "limit of 5,000 wrong keys" in refusal(games.get("tag-raid").restore_pack, text)


def test_refusal_gives_the_line():
    text = b'a = """\r\n\r\n"""\r\n\r\n' + b"b." * 8 + b"b = 1"
    assert refusal(parse_toml, text, "bot.toml") == (
        "bot.toml, line 5: a dotted key has more than the limit of 8 parts."
    )


@pytest.mark.parametrize(
    ("make", "most"),
    [
        (lambda n: ".".join("a" * n) + " = 1.5", 8),
        (lambda n: f"[[{'.'.join('a' * n)}]]", 8),
        (lambda n: "a = " + "[" * n + "]" * n, 16),
        (lambda n: f"{'a' * n} = 1", 100),
        (lambda n: f"['{'a' * n}']", 100),
        (lambda n: f"a = {'9' * n}", 100),
        (lambda n: "x = 1\n[a]\n" + rig.numbered("k% = {a = 1}\n", n), 1_000),
        (lambda n: rig.numbered("[k%]\n", n), 20_000),
    ],
)
def test_limit_is_exactly_as_stated(make, most):
    assert parse_toml(make(most).encode(), "it") == tomllib.loads(make(most))
    assert f"limit of {most:,}" in refusal(parse_toml, make(most + 1).encode(), "it")


def test_strings_and_comments_neither_count_nor_hide_what_follows():
    rng, valid = Random(1), 0
    pieces = [*"\"'\\#\n ", '\\"', "\\\\", '""', "''", "a." * 9, "[" * 17, "{", "=", "b" * 101]
    for _ in range(4_000):
        quote, inner = rng.choice(['"', "'", '"""', "'''"]), "".join(rng.choices(pieces, k=4))
        start = rng.choice([f"x = [{quote}{inner}{quote}, {{", f"#{inner}\nx = [{{"])
        try:
            values = tomllib.loads(start + "a = 1}]")
        except tomllib.TOMLDecodeError:
            continue
        if list(values) == ["x"] and values["x"][-1] == {"a": 1}:
            valid += 1
            assert parse_toml(f"{start}a = 1}}]".encode(), "it") == values
            assert "8 parts" in refusal(parse_toml, f"{start}{'a.' * 8}a = 1}}]".encode(), "it")
        assert parse_json(json.dumps([inner, {"a": inner}]), "it") == [inner, {"a": inner}]
    assert valid > 1_000


def test_long_word_in_curly_quotes_is_text():
    assert parse_toml(f"a = \u201c{'b' * 200}\u201d".encode(), "it") == {"a": "b" * 200}


def test_tag_raid_pack_with_every_list_full_is_within_the_limits():
    values = json.loads(games.get("tag-raid").setup().pack.json)
    for key, entries in values.items():
        if isinstance(entries, list) and isinstance(entries[0], dict):
            count = {"beasts": 8, "maps": 3, "attack_deck": 15}.get(key, 99)
            values[key] = [max(entries, key=lambda entry: len(str(entry)))] * count
    assert parse_json(json.dumps(values), "it", most_values=documents.MAX_VALUES // 2) == values


@pytest.mark.parametrize("shape", rig.UPLOADS)
def test_upload_past_a_limit_is_refused_by_name(shape, receive):
    make, words = rig.UPLOADS[shape]
    assert words in refusal(receive, make())


@pytest.mark.parametrize("key", ["name", "game"])
def test_long_name_or_game_beside_an_upload_is_refused(key, receive):
    assert "limit of 1,000" in refusal(receive, zip_of(rig.BOT), **{key: rig.ACCENTS * 1_000})


def test_gzip_may_come_in_parts_and_be_padded(receive):
    whole = tar_of(rig.BOT | {"weights": Random(1).randbytes(20_000)})
    parts = [gzip.compress(whole[at : at + 3_000]) for at in range(0, len(whole), 3_000)]
    bundle = receive(b"".join(parts) + bytes(10_000))
    assert (bundle.folder / "weights").read_bytes() == Random(1).randbytes(20_000)


def test_zip_may_hold_what_looks_like_a_long_directory(receive):
    library = b"PK\x01\x02" * 100_001
    bundle = receive(zip_of(rig.BOT | {"lib.jar": library}, method=0))
    assert (bundle.folder / "lib.jar").read_bytes() == library


def folder_with(tmp_path, files):
    for name, content in (rig.BOT | files).items():
        (tmp_path / "bot" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "bot" / name).write_bytes(content)
    return tmp_path / "bot"


@pytest.mark.parametrize("shape", rig.IGNORE_FILES)
def test_ignore_file_past_a_limit_is_refused_by_name(shape, tmp_path):
    make, words = rig.IGNORE_FILES[shape]
    folder = folder_with(tmp_path, {".gitignore": make().encode()})
    assert words in refusal(open_bundle, folder, tmp_path / "files")


def test_ignore_file_may_have_the_longest_usual_patterns(tmp_path):
    rules = b"#" + b"* " * 400 + b"\nreport.[0-9]*.[0-9]*.[0-9]*.[0-9]*.json\n**/*.x/**/*.*\n"
    files = dict.fromkeys(["report.1.2.3.4.json", "a/b.x/c/d.e", "report.json"], b"")
    folder = folder_with(tmp_path, files | {".gitignore": rules})
    kept = open_bundle(folder, tmp_path / "files").folder.iterdir()
    assert {path.name for path in kept} == {*rig.BOT, ".gitignore", "report.json"}


def test_python_check_passes_over_large_files_and_survives_deep_ones(tmp_path):
    files = {"weights.py": b"w = [" + b"1," * 500_000 + b"]", "deep.py": b"-" * 100_000 + b"1"}
    command = [sys.executable, "-m", "botfray.builds.python_syntax", "weights.py", *files]
    done = subprocess.run(command, cwd=folder_with(tmp_path, files), capture_output=True, text=True)
    assert done.returncode == 0
    assert "weights.py was not checked, since it is over 1,000,000 bytes" in done.stdout


@pytest.mark.parametrize("shape", rig.REPLAYS)
def test_replay_past_a_limit_is_refused_by_name(shape):
    make, words = rig.REPLAYS[shape]
    assert words in refusal(lambda: list(Replay(make()).chunks()))


@pytest.mark.parametrize("shape", rig.LONG_REPLAYS)
def test_replay_is_refused_when_its_chunks_add_up_to_too_much(shape, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FIELDS", 100_000)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 20_000_000)
    make, words = rig.LONG_REPLAYS[shape]
    assert refusal(lambda: verify(Replay(make()))).endswith(words[words.rindex("000") :] + ".")


def test_page_has_a_limit(monkeypatch):
    monkeypatch.setattr(viewing, "MAX_PAGE_BYTES", 100)
    assert "limit of 100 bytes" in refusal(viewing.standalone_page, Replay(rig.short_replay()))


def rewrite(change=lambda step: step, name="bot"):
    honest = Replay(rig.short_replay())
    steps = [change(step) for step in honest.steps()]

    def write():
        setup = registry.setup_from(honest.header.setup)
        replay = writer.ReplayWriter(setup, [name, "bot"], Limits().message())
        for step in steps:
            replay.add(step)
        return replay.finish(wire.outcome_from(honest.ending.outcome), [], honest.seed)

    return steps, write


@pytest.mark.parametrize("limit", SUMS)
def test_writer_writes_nothing_that_the_reader_refuses(limit, monkeypatch):
    """Tightens one limit until the writer gives up."""
    steps, write = rewrite()
    monkeypatch.setattr(writer, "STEPS_A_CHUNK", 10)
    value, written = getattr(limits, limit), 0
    with pytest.raises(MatchAbortedError, match="replay would have more than the limit"):  # noqa: PT012
        while value:
            data = write()
            try:
                assert list(Replay(data).steps()) == steps
            except BotfrayError as error:
                pytest.fail(f"At {value}: {error}")
            written += 1
            value = value // 10 if value > 1_000_000 else value * 3 // 4
            for module in (limits, reader, writer):
                monkeypatch.setattr(module, limit, value, raising=False)
    assert written > 3


@pytest.mark.parametrize(
    "forgery",
    [
        {"name": "a" * (limits.MAX_TEXT_BYTES + 1)},
        {"change": lambda step: replace(step, reason="a" * (limits.MAX_TEXT_BYTES + 1))},
        {"change": lambda step: replace(step, events=[(1, bytes(limits.MAX_ITEM_BYTES + 1))])},
        {"change": lambda step: replace(step, frames=[bytes(limits.MAX_ITEM_BYTES + 1)] * 4)},
    ],
)
def test_writer_writes_no_text_or_message_that_the_reader_refuses(forgery):
    with pytest.raises(MatchAbortedError, match=r"limit of .* bytes in one"):
        rewrite(**forgery)[1]()


@pytest.mark.parametrize("events", [[(1, bytes(200_000))] * 4, [(1, b"")] * 1_000])
def test_heavy_steps_go_in_shorter_chunks(events):
    steps, write = rewrite(lambda step: replace(step, events=events))
    replay = Replay(write())
    assert len(steps) < writer.STEPS_A_CHUNK
    assert replay.chunk_count > 1
    assert list(replay.steps()) == steps


def test_longest_match_is_written_and_read_with_room_to_spare():
    sizes = [chunk.ByteSize() for chunk in Replay(rig.longest_replay()).chunks()]
    assert 400_000_000 < sum(sizes) < limits.MAX_UNPACKED_BYTES / 4


@pytest.mark.parametrize("game", PACKED, ids=lambda game: game.id)
def test_any_change_to_a_pack_gives_a_playable_pack_or_our_own_error(game):
    text, values = (game.folder / "pack.toml").read_text(), json.loads(game.setup().pack.json)

    def mistype(rng):
        game.parse_pack(rig.with_typo(text, rng).encode(), "pack.toml")

    def change(rng):
        pack = game.restore_pack(json.dumps(rig.with_odd_value(values, rng)))
        assert games.start(game.setup(pack=pack), 1).to_act()

    assert 5 < refusals_among(25, mistype) < 25
    assert 5 < refusals_among(50, change) < 50


def test_any_change_to_a_league_file_gives_json_or_our_own_error(tmp_path):
    text = 'name = "a"\ngame = "tech"\npack = "p"\nclock.bank = 1.5\n[schedule]\nat = 2030-01-01\n'
    (tmp_path / "p").write_bytes((TECH.folder / "pack.toml").read_bytes())

    def attempt(rng):
        (tmp_path / "cup.toml").write_text(rig.with_typo(text, rng))
        json.dumps(read_settings_file(tmp_path / "cup.toml"), allow_nan=False)

    assert 100 < refusals_among(500, attempt) < 500


@pytest.mark.parametrize(
    ("line", "words"),
    [("clock.bank = inf", "inf or nan"), ('pack = "~nobody-at-all/p"', "No such file")],
)
def test_league_file_with_what_cannot_be_sent_is_refused(line, words, tmp_path):
    (tmp_path / "cup.toml").write_text(line)
    assert words in refusal(read_settings_file, tmp_path / "cup.toml")


def test_any_damage_inside_a_replay_gives_a_result_or_our_own_error():
    honest = Replay(rig.short_replay())
    whole = {"chunk": honest.chunk(0), "header": honest.header, "ending": honest.ending}
    same_rules = rig.field(2, bytes([3 << 3, TECH.rules_version]))

    def attempt(rng):
        part = rng.choice(["chunk", *whole])
        message = type(whole[part])()
        message.CopyFrom(whole[part])
        if part == "chunk":
            del message.steps[rng.randrange(1, 9) :]
        elif part == "header":
            del message.players[:], message.setup.sides[:]
        else:
            del message.outcome.ranks[:]
        parts = {"header": same_rules, part: rig.with_damage(message.SerializeToString(), rng)}
        replay = Replay(rig.replay_of(**parts))
        with suppress(BotfrayError):
            verify(replay)
        closing_words(replay, replay.players)
        viewing.standalone_page(replay)

    assert 50 < refusals_among(500, attempt) < 450
